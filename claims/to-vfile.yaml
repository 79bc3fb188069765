# An npm package's README against its exports.
vendor: to-vfile
tags: [npm]
package: npm:to-vfile@7.2.0
source: {by: vendor}

claims:
  - id: to-vfile-readme-lists-read
    says: The README of to-vfile lists read among its exports.
    probe: {readme: package, near: This package exports the, matches: '\bread\b'}

  - id: to-vfile-exports-read
    says: to-vfile exports read.
    source:
      quote: 'This package exports the following identifiers: toVFile, read'
      readme: package
    probe: {attribute: "to-vfile#read"}
    control: {package: "npm:to-vfile@7.2.1"}
    expect: FAIL
