/** VS Code turns `[label](target)` in prompts and notifications into links. A word joiner keeps it text. */
export function plainText(text: string): string {
  return text.replaceAll("](", "]\u2060(");
}
