/**
 * The page's document. `folder` is the address of `dist/inspector`, and `source` the same place as a content policy
 * names it. Nothing else may load, and the page can reach no network.
 */
export function pageHtml(folder: string, source: string): string {
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${source}`,
    `font-src ${source}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Superstep</title>
    <link rel="stylesheet" href="${folder}/page.css" />
  </head>
  <body>
    <div id="root"></div>
    <script nonce="${nonce}" src="${folder}/page.js"></script>
  </body>
</html>`;
}
