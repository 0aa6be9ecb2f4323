import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { HalfboxError } from '../base/errors';
import { toWebUrl } from './environment';

const variable = (name: string): string =>
  (process.env[name.toLowerCase()] || process.env[name] || '').trim();

const withScheme = (proxy: string): string => (proxy.includes('://') ? proxy : `http://${proxy}`);

function proxyFrom(name: string): string {
  const proxy = variable(name);
  // ALL_PROXY often names a SOCKS proxy that is meant for other programs.
  const url = toWebUrl(withScheme(proxy || variable('ALL_PROXY')));
  if (url || !proxy) return url?.href ?? '';
  // The value is not shown, as it may hold a password.
  const message = `${name} must be an http: or https: URL. Correct it, or unset it.`;
  throw new HalfboxError('DOWNLOAD_FAILED', message);
}

/** Left to itself, undici differs from curl and Python in the ways that these options correct. */
export function proxyDispatcher(): Dispatcher {
  const direct = variable('NO_PROXY')
    .split(/[,\s]+/)
    .filter(Boolean);
  const isProxied = !direct.includes('*');
  const options = {
    httpProxy: isProxied ? proxyFrom('HTTP_PROXY') : '',
    httpsProxy: isProxied ? proxyFrom('HTTPS_PROXY') : '',
    // A name stands for its subdomains too.
    noProxy: direct.flatMap((host) => [host, `.${host}`]).join(),
    // Proxies commonly allow CONNECT for HTTPS alone.
    proxyTunnel: false,
  };
  return new EnvHttpProxyAgent(options);
}
