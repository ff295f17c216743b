/** A text without the user, password and query of any address in it. */
export function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s/]*@/g, '').replace(/(?<=:\/\/[^\s?]{1,2000})\?[^\s'"]*/g, '');
}
