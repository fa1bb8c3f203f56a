// JSON has no big integers, and a tagged string could be forged by a memo, so they are stored as `{"$":"123"}`.

export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? { $: item.toString() } : item));
}

export function fromJson<T>(text: string): T {
  return JSON.parse(text, (_, item: { $?: unknown } | null) => (typeof item?.$ === 'string' ? BigInt(item.$) : item));
}
