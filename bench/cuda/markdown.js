// What the benchmark's table and the report of `npm run check:cuda` are written with.

/** On one line, and with nothing that Markdown would act on. @type {(text: string) => string} */
const asText = (text) => text.replace(/[\\|<>*_`[\]&~]/g, '\\$&').replace(/\s+/g, ' ');

/** @type {(cells: (string | number)[]) => string} */
const lineOf = (cells) => `| ${cells.join(' | ')} |`;

/** @type {(columns: string[]) => string} */
const headingOf = (columns) => [columns, columns.map(() => '---')].map(lineOf).join('\n');

module.exports = { asText, headingOf, lineOf };
