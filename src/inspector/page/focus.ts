// The keyboard focus, as it moves between the page and the editor around it.

/** VS Code checks this often whether a webview has the focus, and then makes its tab the active one. */
const POLL_MILLISECONDS = 250;

let noticed = Promise.resolve();

export function trackFocus(): void {
  let focused: HTMLElement | undefined;
  window.addEventListener("focusin", ({ target }) => target instanceof HTMLElement && (focused = target));
  window.addEventListener("focus", () => {
    noticed = new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    // The editor gives the focus back to the page, and to nothing in it.
    if (document.activeElement === document.body) focused?.focus({ preventScroll: true });
  });
}

/**
 * Resolves once the editor has seen that the page has the focus: its timer runs on this thread, and is due first.
 * A tab that was opened any sooner would lose its place as the active one to the page's.
 */
export function focusNoticed(): Promise<void> {
  return noticed;
}
