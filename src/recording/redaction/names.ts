// Which names say that their value is a secret, and which values are too ordinary to be one.

/**
 * `password`: any value is a secret, even a word. `credential`: any value is hidden, but a word is not looked for
 * elsewhere. `ambiguous`: the name is also used for ordinary data, so the value decides.
 */
export type Secrecy = "password" | "credential" | "ambiguous";

const oneOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

const PASSWORD = /(?:password|passwd|passphrase|passcode)s?$/;
const CREDENTIAL = /(?:api|secret|private|access)keys?$|(?:access|refresh|auth|api|bearer)tokens?$|clientsecrets?$/;
const CREDENTIAL_WORDS = oneOf("secret secrets authorization cookie cookies credential credentials jwt");
const AMBIGUOUS_WORDS = oneOf("token auth pwd pass bearer apitoken sessionid");
const SECRET_KEYS = oneOf(`
  account admin anthropic app application auth aws azure client consumer encryption functions hmac license master openai
  role service shared signing ssh stripe subscription webhook`);
const ORDINARY_KEYS = oneOf("cache foreign idempotency object partition primary public publishable routing sort");
/** The tokens of a language model, and the cursors of a paged list. */
const ORDINARY_TOKENS = oneOf(`
  bos cancel cancellation cls completion continuation current end eos first input last mask max min next output pad page
  pagination per prev previous prompt sep special start stop sync total unk`);
/** `has_password` is about a password, and holds none. */
const QUESTIONS = oneOf("has is need needs num require requires should use uses");
/** `password_confirmation` and `API_KEY_PROD` hold what `password` and `API_KEY` do. */
const VARIANTS = oneOf(`
  b64 backup base base64 confirm confirmation dev hash header new old pem plain prod production raw staging str string
  test value`);
/** `TOKEN_LIMIT` and `PASSWORD_FILE` hold no secret, though other variables with such a word inside do. */
const DESCRIPTIONS = oneOf(`
  algorithm arn count dir domain enabled encoding endpoint env expiry file header host id length limit method mode model
  name path prefix provider region required scope sock timeout ttl type uri url user username version`);
/** What people set where a secret is asked for and none is needed, and what stands after a name in code or a form. */
const COMMON_VALUES = oneOf(`
  admin any anything bool boolean changeme database default development disabled dummy empty enabled example fake false
  incorrect int invalid langchain langgraph local localhost missing mongodb mysql nil none null number ollama optional
  password placeholder postgres postgresql production redis required root secret str string test testing token true
  undefined unknown unused whatever`);

/** A longer key is a sentence or data, not a field's name. */
const LONGEST_NAME = 80;
/** Most state has a few hundred distinct keys. A map of ids has any number, and must not fill the memory. */
const CACHED_NAMES = 10_000;
const cache = new Map<string, Secrecy | undefined>();

/** Reads a name in any case and style: `x-api-key`, `apiKey`, `OPENAI_API_KEY`. */
export function secrecyOf(name: string): Secrecy | undefined {
  if (name.length > LONGEST_NAME) return undefined;
  if (cache.has(name)) return cache.get(name);
  if (cache.size > CACHED_NAMES) cache.clear();
  const words = wordsOf(name);
  while (words.length > 1 && VARIANTS.has(words.at(-1)!)) words.pop();
  const secrecy = secrecyOfWords(words, name === name.toUpperCase());
  cache.set(name, secrecy);
  return secrecy;
}

/** Variables are named more freely than fields, as in `STRIPE_KEY` and `TOKEN_GITHUB`. */
export function isSecretVariable(name: string): boolean {
  const words = wordsOf(name);
  if (DESCRIPTIONS.has(words.at(-1) ?? "")) return false;
  return words.at(-1) === "pat" || words.some((_, last) => secrecyOfWords(words.slice(0, last + 1), true));
}

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])(?:64)?|[A-Z]?[a-z]+(?:64)?/g) ?? []).map((word) => word.toLowerCase());
}

function secrecyOfWords(words: string[], isVariable: boolean): Secrecy | undefined {
  const [last = "", before] = words.toReversed();
  if (before !== undefined && QUESTIONS.has(words[0]!)) return undefined;
  const joined = words.join("");
  if (PASSWORD.test(joined)) return "password";
  if (CREDENTIAL.test(joined) || CREDENTIAL_WORDS.has(last)) return "credential";
  if (before === undefined) return AMBIGUOUS_WORDS.has(last) ? "ambiguous" : undefined;
  if (last === "token") return ORDINARY_TOKENS.has(before) ? undefined : "credential";
  if (last === "key" && SECRET_KEYS.has(before)) return "credential";
  if (last === "key") return isVariable && !ORDINARY_KEYS.has(before) ? "ambiguous" : undefined;
  return AMBIGUOUS_WORDS.has(last) ? "ambiguous" : undefined;
}

/** More than the 16 words that count as plain wording, and than any placeholder. */
const LONGEST_WORDING = 400;

/** Words or an identifier, as people write them: `approved`, `Reset it`, `base_url`, `userName`, `DATABASE_URL`. */
export function isPlainWording(value: string): boolean {
  if (value.length > LONGEST_WORDING) return false;
  return /^(?:\p{Lu}?\p{Ll}+(?:(?:[ _.-]\p{Lu}?|\p{Lu})\p{Ll}+){0,15}[.?!]?|[A-Z]+(?:_[A-Z]+){0,15})$/u.test(value);
}

/** A stand-in, such as `None`, `changeme`, `${KEY}`, `<token>` or `***`. */
export function isPlaceholder(value: string): boolean {
  if (value.length > LONGEST_WORDING) return false;
  return COMMON_VALUES.has(value.toLowerCase()) || /^(?:\$?\{.*\}|<.*>|\$[A-Z_]+|%s|[*.•…]*|\[redacted.*)$/.test(value);
}

/** A model's token has about four characters, and no credential is as short. */
const SHORTEST_CREDENTIAL = 6;
/** Hardly any word is this long. */
export const LONGEST_WORD = 15;

/** Whether a value can be a secret, where its name leaves that open. */
export function looksLikeCredential(value: string): boolean {
  if (/^(?:Bearer|Basic|Token) \S+$/.test(value)) return true;
  // Text in a script without case is wording too, and `pwd` is often a folder.
  if (value.length < SHORTEST_CREDENTIAL || /[^!-~]/.test(value) || isPath(value) || isPlaceholder(value)) return false;
  return !isPlainWording(value) || (value.length > LONGEST_WORD && !value.includes("_"));
}

/** A random key may start with a slash too, but does not go on with a folder's name. */
export function isPath(value: string): boolean {
  return /^(?:~?\/(?:[a-z._-]+|[A-Z][a-z]+)(?:\/|$)|\.\.?\/|[A-Za-z]:\\)/.test(value);
}

/** Whether `value` is the secret of `name`, where the two only stand next to each other in a list. */
export function isSecretPair(name: string, value: string, isWholeList: boolean): boolean {
  const secrecy = name.includes(" ") ? undefined : secrecyOf(name);
  if (!secrecy) return false;
  const isHeaderOrFlag = /-|^(?:authorization|cookie)$/i.test(name);
  if (isHeaderOrFlag && (isWholeList || name.startsWith("--"))) {
    return value.toLowerCase() !== name.toLowerCase() && !value.startsWith("--") && !isPlaceholder(value);
  }
  return (isHeaderOrFlag || isWholeList) && (looksLikeCredential(value) || (isHeaderOrFlag && value.includes("=")));
}
