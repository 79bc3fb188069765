// Answers questions about exports. Loading one module can change another, so a worker takes only
// the questions about one module, loaded one way. The tool starts another worker for the rest.

import { encode } from "./encoding.mjs";
import { find, typeOf } from "./exports.mjs";
import { NotThere, packageOf, undecided } from "./modules.mjs";

export async function serve({ questions, root }, send) {
  const moduleOf = ({ target, load = "import" }) => `${load} ${target.split("#")[0]}`;
  for (const [number, question] of questions.entries()) {
    if (moduleOf(question) !== moduleOf(questions[0])) continue;
    send({ status: "busy", numbers: [number] });
    const reply = await answer(question, root);
    send({ status: "answer", number, reply });
  }
}

async function answer(question, root) {
  let found;
  try {
    found = await find(question.target, question.load);
  } catch (error) {
    if (error instanceof NotThere) return error.reply;
    const { describe } = await import("./blame.mjs");
    const [specifier] = question.target.split("#");
    const folder = `${root}/node_modules/${packageOf(specifier)}`;
    return { ...describe(error, [folder], true), module: specifier };
  }
  if (found.isUnread) return { status: "attribute", type: "getter" };
  if (found.value === undefined && !question.wants_value) {
    const advice = "if that is the claim, add `type: undefined`";
    return undecided(`${question.target} is declared, but its value is undefined; ${advice}`).reply;
  }
  const reply = { status: "attribute", type: typeOf(found.value) };
  if (!question.wants_value && Object(found.value) === found.value) return reply;
  try {
    return { ...reply, value: encode(found.value, question.attributes) };
  } catch (error) {
    return { status: "broken", reason: `${question.target} cannot be read: ${error.message}` };
  }
}
