/** Targets that nothing on a page could match, so that their absence shows nothing. */
import type { Weakness } from '../../../shared/finding.ts';
import { suggest } from '../../../shared/text.ts';
import type { Target } from './target.ts';

const ARIA_ROLES = `alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure
  form generic grid gridcell group heading img insertion link list listbox listitem log main mark marquee math menu
  menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar
  radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong
  subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid
  treeitem`.split(/\s+/);

/** The message ends the sentence "It was absent, but …". */
export function whyUnmatchable({ role, xpath }: Target): Weakness | undefined {
  if (role !== undefined && !ARIA_ROLES.includes(role.toLowerCase()))
    return { message: `${role} is no ARIA role`, fix: suggest(role, ARIA_ROLES) };
  if (xpath !== undefined && /\/(?:text\(\)|@[\w:-]+)\s*$/.test(xpath))
    return { message: 'only elements are looked for', fix: 'End the path at the element.' };
  return undefined;
}
