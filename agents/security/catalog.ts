/** Every rule, with its risk, its weakness in MITRE's CWE list, and what to do about it. */
import type { Finding } from '../../shared/finding.ts';

export const RULES = {
  'secret-in-url': {
    risk: 'high',
    cwe: 'CWE-598',
    fix: 'Send it in a header or a body. URLs end up in logs, history and Referer headers.',
  },
  'secret-in-storage': {
    risk: 'high',
    cwe: 'CWE-922',
    fix: 'Keep it out of web storage, which any script on the page can read. Hold a session in an HttpOnly cookie.',
  },
  'secret-in-app-storage': {
    risk: 'high',
    cwe: 'CWE-312',
    fix: "Keep it in the Keychain, or encrypt it with a key from Android's Keystore.",
  },
  'secret-in-log': { risk: 'high', cwe: 'CWE-532', fix: 'Remove the log line, or leave the value out of it.' },
  'secret-in-response': {
    risk: 'high',
    cwe: 'CWE-200',
    fix: 'Leave it out of the answer. Of a card, return the last four digits at most.',
  },
  'secret-in-clear': { risk: 'high', cwe: 'CWE-319', fix: 'Serve it over HTTPS, and use an https:// address.' },
  'secret-to-third-party': {
    risk: 'high',
    cwe: 'CWE-201',
    fix: "Stop sending it there. If that origin is meant to have it, add it to the system's `origins`.",
  },
  'cookie-without-httponly': { risk: 'medium', cwe: 'CWE-1004', fix: 'Add HttpOnly, so that scripts cannot read it.' },
  'cookie-without-secure': { risk: 'medium', cwe: 'CWE-614', fix: 'Add Secure, so that it never travels in clear.' },
  'cookie-without-samesite': {
    risk: 'low',
    cwe: 'CWE-1275',
    fix: 'Add SameSite=Lax or Strict, so that other sites cannot send requests with it.',
  },
  'missing-security-headers': { risk: 'low', cwe: 'CWE-693', fix: 'Set them in the server, or in its proxy.' },
  'cors-reflects-origin': {
    risk: 'high',
    cwe: 'CWE-942',
    fix: "Allow credentials only for a fixed list of origins. If this one is on that list, add it to the system's `origins`.",
  },
  'cors-may-reflect-origin': {
    risk: 'low',
    cwe: 'CWE-942',
    fix: 'To settle it, add `headers: { origin: "https://stranger.example" }` to an API step.',
  },
  'stack-trace': {
    risk: 'medium',
    cwe: 'CWE-209',
    fix: 'Log the trace on the server, and answer with a short message and an id.',
  },
  'personal-data-without-credentials': {
    risk: 'high',
    cwe: 'CWE-359',
    fix: 'Require a session or a token, and check that the data belongs to its holder.',
  },
  'token-crossed-actors': {
    risk: 'critical',
    cwe: 'CWE-488',
    fix: 'Give each user a session of their own, and keep answers that hold one out of shared caches.',
  },
} as const satisfies Record<string, Required<Pick<Finding, 'risk' | 'cwe' | 'fix'>>>;

export type RuleId = keyof typeof RULES;
