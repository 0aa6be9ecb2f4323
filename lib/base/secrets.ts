// Keeps the passwords and tokens of a URL out of messages.

/** Up to the last @, since a password may hold an @, a slash or a # that nobody escaped. */
const LOGIN = /^(\s*[a-z][a-z\d+.-]*:\/\/)((?:[^/@]*[:@].*|[^/@]*))@/is;
/** Some cameras take their password in the query, or in a path such as /user=a&password=b. */
const VALUE = /=([^&]+)/g;

export const withoutSecrets = (url: string): string =>
  url.replace(LOGIN, '$1***@').replace(VALUE, '=***');

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Shorter ones, such as a channel's number, would blot out the words of a message. */
const LEAST_LENGTH = 3;

/** Cleans what another program says about a URL. It may repeat any part, in a form of its own. */
export function scrub(text: string, url: string): string {
  const [, , login = ''] = LOGIN.exec(url) ?? [];
  const password = login.slice(login.indexOf(':') + 1);
  return [password, ...Array.from(url.matchAll(VALUE), ([, value]) => value!)]
    .flatMap((secret) => [secret, decoded(secret)])
    .filter(({ length }) => length >= LEAST_LENGTH)
    .reduce(
      (rest, secret) => rest.replaceAll(secret, '***'),
      text.replace(/[a-z]+:\/\/\S*[^\s:'.]/gi, 'the server'),
    );
}
