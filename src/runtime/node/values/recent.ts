/** Each of two generations holds 16 to 32 MB of text, which is more than a model's context. */
const GENERATION_CHARACTERS = 16 << 20;
/** What an entry of a Map costs by itself. */
const ENTRY_CHARACTERS = 64;

/** A cache that forgets what was not used lately, so that a long-lived server does not grow without end. */
export class Recent<Key, Value> {
  private young = new Map<Key, Value>();
  private old = new Map<Key, Value>();
  private characters = 0;

  get(key: Key): Value | undefined {
    return this.young.get(key) ?? this.old.get(key);
  }

  /** `characters` is the memory that the entry keeps alive, as the length of a text of that size. */
  set(key: Key, value: Value, characters: number): Value {
    if (this.characters > GENERATION_CHARACTERS) {
      this.old = this.young;
      this.young = new Map();
      this.characters = 0;
    }
    this.characters += characters + ENTRY_CHARACTERS;
    this.young.set(key, value);
    return value;
  }

  getOrMake(key: Key & string, make: () => Value): Value {
    return this.young.get(key) ?? this.set(key, this.old.get(key) ?? make(), key.length);
  }
}
