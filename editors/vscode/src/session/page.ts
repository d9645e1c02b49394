// The panel's page. Nothing of the game's is ever written into it here, and it can load nothing but our files.

import * as vscode from "vscode";

export function pageFor(webview: vscode.Webview, home: vscode.Uri): string {
  const address = (path: string) => webview.asWebviewUri(vscode.Uri.joinPath(home, path)).toString();
  const own = webview.cspSource;
  const policy = `default-src 'none'; img-src data:; style-src ${own}; script-src ${own}; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${address("webview/style.css")}">
  <script type="module" src="${address("out/webview/main.js")}"></script>
</head>
<body>
  <p id="idle">No game is being debugged. Open its Python file and press F5.</p>
  <main hidden>
    <header>
      <span id="badge"></span>
      <label>Tick <input id="tick" type="number" min="0" title="Type a tick, and press Enter"></label>
      <span id="last" class="dim"></span>
      <nav>
        <button id="back" title="Back one tick">&lsaquo; Tick</button>
        <button id="forward" title="Forward one tick">Tick &rsaquo;</button>
        <button id="present" title="Return to the live game, as you left it">Present</button>
        <button id="retry" title="Play the recorded input to today's code, and go on from here">Retry</button>
      </nav>
    </header>
    <section id="stage">
      <img id="picture" alt="The game's picture" title="Click an entity, to learn which line drew it" hidden>
      <p id="caption"></p>
      <div id="news" role="status">
        <p id="message"></p>
        <p id="answer"></p>
        <p id="searching" hidden><span id="search"></span><button id="cancel">Cancel</button></p>
      </div>
      <figure id="value" hidden>
        <figcaption><code></code><button class="close" title="Close">&times;</button></figcaption>
        <img alt="The value's picture">
        <small class="dim"></small>
      </figure>
    </section>
    <section id="timeline" role="slider" aria-label="Timeline" aria-valuemin="0" tabindex="0">
      <p class="heading"><span>Frame time</span><span id="summary" class="dim"></span></p>
      <div id="bars" class="graph"></div>
      <div id="track"></div>
      <div id="plots"></div>
      <div id="cursor"><span></span></div>
    </section>
    <section id="displays"></section>
    <footer>
      <input id="expression" placeholder="An expression, such as player.hp" aria-label="Expression">
      <button id="display" title="Show it at each tick's end, with no stop">Display</button>
      <button id="history" title="Plot it over the run so far">Plot</button>
    </footer>
  </main>
</body>
</html>`;
}
