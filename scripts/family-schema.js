// Makes the JSON Schema of a family's description from its TypeScript types and their comments.
const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { createGenerator } = require('ts-json-schema-generator');

const ROOT = join(__dirname, '..');

function familySchema() {
  const path = join(ROOT, 'lib/base/family-description.ts');
  const options = { path, skipTypeCheck: true, topRef: false };
  const schema = createGenerator(options).createSchema('Description');
  // The open union of names completes in TypeScript, and means any string.
  schema.definitions.FamilyName = { type: 'string' };
  return { title: 'A description of a detector, for halfbox', ...schema };
}

if (require.main === module)
  writeFileSync(join(ROOT, 'schema/family.json'), `${JSON.stringify(familySchema(), null, 2)}\n`);

module.exports = { familySchema };
