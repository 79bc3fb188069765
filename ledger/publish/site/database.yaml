# The published database: each table's columns, in order, with what Datasette says about them.
tables:
  vendors:
    description: Those whose claims are checked.
    key: name
    label_column: name
    columns:
      name: The vendor's name.
      permalink: Its page in the site.
  claims:
    description: Each claim, with its standing verdict.
    key: id
    label_column: id
    links: {vendor: vendors.name, entry: entries.id}
    search: [id, says, quote, reason, conditions]
    facets: [vendor, status, score, basis, said_by]
    columns:
      id: The claim's id.
      vendor: Whom it is about.
      says: The claim, in a sentence.
      verdict: PASS, FAIL, PARTIAL or INCONCLUSIVE; empty without a standing verdict.
      expect: The verdict that its author expects.
      basis: MEASURED, RECOMPUTED or DOCUMENTED.
      subject: The release or commit that was checked.
      reason: What was observed.
      conditions: How the figure was obtained.
      ranges: The verdict across releases or commits, if it was swept.
      quote: The source's own words.
      quoted: 1 if those words stand in the checked version, 0 if not.
      source: Where it was said.
      flags: A JSON list, such as stale or retracted.
      tags: A JSON list.
      since: When this verdict was first recorded.
      verified_at: When it was last confirmed.
      entry: The standing entry.
      status: The verdict of a live claim; else RETIRED, REMOVED, SKIPPED, ERROR, UNCHECKED or NONE.
      permalink: Its page in the site.
      said_by: "Whose words they are: vendor, third-party or self; empty if the claim does not say."
      score: "Its label on the site: the verdict at the newest release tried, or BROKEN SINCE, FIXED SINCE or WORDS GONE; else as status."
  entries:
    description: The history. Nothing is ever deleted from it.
    key: id
    label_column: id
    links: {claim: claims.id}
    facets: [kind, role, verdict]
    sort_desc: recorded_at
    columns:
      id: The SHA-256 of the entry.
      claim: The claim, by its present id.
      recorded_at: When it was recorded, in UTC.
      summary: What it records.
      kind: verdict, release, issue, retraction, redaction, review or retirement.
      role: For a verdict, whether it is the first, a change, a recheck, corrected, or revised by an edit of ours.
      verdict: What was found.
      previous: The verdict before it.
      basis: MEASURED, RECOMPUTED or DOCUMENTED.
      version: The release or commit.
      causes: A JSON list of what differed from the time before.
      retracted: 1 if it was retracted, and so was never true.
      rule_edited: 1 if its comparison's rule was edited after the first verdict.
      ref: The issue that it is about.
      actor: Who recorded it.
      permalink: Its page in the site.
  releases:
    description: Each claim at each release or commit that a sweep listed or a check tried.
    key: [claim, position]
    links: {claim: claims.id, entry: entries.id}
    facets: [outcome]
    columns:
      claim: The claim.
      position: Sorts a claim's versions, oldest first.
      version: The release or commit.
      day: When it was published.
      outcome: The verdict, or SKIPPED or ERROR.
      quoted: 1 if the source's words stand in this version.
      yanked: 1 if the release was yanked.
      left_out: Why it was not tried.
      entry: The evidence.
      permalink: The evidence's page in the site.
  issues:
    description: Watched issues and pull requests.
    key: ref
    label_column: ref
    search: [ref, vendor, title, note, released_in]
    facets: [vendor, stage, state]
    columns:
      ref: owner/name#number.
      vendor: Whose it is.
      title: Its title.
      state: open, closed or merged; empty if it was never read.
      stage: reported, proposed, merged, released or verified.
      released_in: The first release that has the fix.
      alerts: A JSON list.
      fixes: A JSON list of the pull requests said to fix it.
      triage: tracking, deferred or not-applicable.
      note: The ledger's own words.
      relied_on_at: A JSON list of the places that work around it.
      refreshed_at: When it was last read.
      permalink: The board in the site.
  claim_issues:
    description: Which claims name which issues.
    key: [claim, issue]
    links: {claim: claims.id, issue: issues.ref}
    columns:
      claim: The claim.
      issue: The issue or pull request.

views:
  changes:
    description: Verdicts that flipped, but for corrections and our own edits.
    sql: >-
      select recorded_at, claim, previous, verdict, version, causes, permalink from entries
      where role = 'change' and not retracted order by recorded_at desc
  unexpected:
    description: Claims whose verdict is not the expected one.
    sql: >-
      select id, vendor, says, verdict, expect, reason from claims
      where expect not in ('any', verdict) and status = verdict

queries:
  flipped_this_month:
    title: What flipped this month
    sql: select * from changes where recorded_at >= date('now', 'start of month')
  stale_docstrings:
    title: Stale docstrings and READMEs
    description: Quoted words that stand, and are false. Those credited to anyone but the vendor are left out.
    sql: |-
      select id, quote, group_concat(version, ', ') as versions from (
        select id, quote, version, status from releases join claims on claim = id
        where outcome = 'FAIL' and releases.quoted and ifnull(said_by, 'vendor') = 'vendor'
        order by id, position
      ) where status not in ('RETIRED', 'REMOVED') group by id
      union all
      select id, quote, subject from claims
      where verdict = 'FAIL' and quoted and ifnull(said_by, 'vendor') = 'vendor'
      and status = verdict and id not in (
        select claim from releases where outcome = 'FAIL' and quoted
      )
  merged_but_unreleased:
    title: Merged but unreleased
    sql: select ref, title, fixes, refreshed_at from issues where alerts like '%merged-unreleased%'
  corrections:
    title: Corrections
    description: Retractions, what they voided, and the verdicts that replaced it.
    sql: |-
      select recorded_at, claim, summary, retracted, actor, permalink from entries
      where retracted or role in ('retraction', 'corrected') order by recorded_at desc
