// The page's frame. Nothing of the user's goes into markup: the script reads it as JSON, and shows it as text.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { readTextFile } from '../../base/files';
import { printable } from '../../base/printable';
import type { ReportData } from './data';

/** scripts/bundle-report.js makes them from the folder page/. */
const readPart = (name: string): Promise<string> =>
  readTextFile("report's part", join(__dirname, name));

const hashOf = (text: string): string =>
  `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** With no "<", no text can end the element that holds it, or start a comment there. */
function toJson(data: ReportData): string {
  const spellOut = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? printable(value) : value;
  return JSON.stringify(data, spellOut).replaceAll('<', '\\u003c');
}

export async function toHtml(data: ReportData): Promise<string> {
  const [script, style] = await Promise.all([readPart('page.js'), readPart('page.css')]);
  const policy = `default-src 'none'; img-src data:; script-src ${hashOf(script)}; style-src ${hashOf(style)}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>halfbox eval</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. halfbox eval --json prints the same figures.</noscript>
<script type="application/json" id="data">${toJson(data)}</script>
<script>${script}</script>
</body>
</html>
`;
}
