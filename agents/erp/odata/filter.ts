/** `$filter` text from a step's conditions. A value can never end its own literal. */
import { isNumberText, type Scalar, textOf } from '../../../shared/json.ts';
import { show } from '../../../shared/text.ts';
import { StepFailure } from '../../kit/failure.ts';
import { clausesOf, type Operator, type Query } from '../input.ts';
import { type Shape, typeAt } from './metadata.ts';
import { NUMBER_TYPES } from './rows.ts';

export const GUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

const OPERATORS: Record<Operator, string> = { $eq: 'eq', $ne: 'ne', $gt: 'gt', $gte: 'ge', $lt: 'lt', $lte: 'le' };
const MOMENT = /^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d)?)?$/;
const V2_SUFFIXES: Record<string, string> = { Decimal: 'M', Int64: 'L', Double: 'd', Single: 'f' };

/** Without a shape, each value is written by its own JSON type. */
export function filterText(filter: Query['filter'], shape?: Shape, version = 4): string | undefined {
  if (filter === undefined || typeof filter === 'string') return filter;
  if (Array.isArray(filter)) {
    throw new StepFailure('journey', 'A list as `filter` is a Tryton domain, and this system speaks OData.', {
      hint: 'Give fields with their values, or OData text.',
    });
  }
  const clauses = clausesOf(filter).map(({ field, operator, values }) => {
    const type = typeAt(shape, field);
    // Not `in`, which V2 and Dynamics 365 Finance lack.
    const choices = values.map((value) => `${field} ${OPERATORS[operator]} ${literal(field, value, type, version)}`);
    return choices.length > 1 ? `(${choices.join(' or ')})` : choices.join('');
  });
  return clauses.join(' and ') || undefined;
}

function literal(field: string, value: Scalar, type: string | undefined, version: number): string {
  const text = textOf(value);
  const checked = (fits: boolean, written: string): string => {
    if (fits) return written;
    throw new StepFailure('journey', `The field \`${field}\` is an Edm.${type}, which ${show(value)} is not.`);
  };
  if (value === null) return text;
  if (type && NUMBER_TYPES.has(type))
    return checked(isNumberText(text), text + ((version === 2 && V2_SUFFIXES[type]) || ''));
  if (type === 'Guid') return checked(GUID.test(text), version === 2 ? `guid'${text}'` : text);
  if (type?.startsWith('Date')) return checked(MOMENT.test(text), momentLiteral(text, type, version));
  return typeof value === 'string' || type === 'String' ? `'${text.replaceAll("'", "''")}'` : text;
}

function momentLiteral(text: string, type: string, version: number): string {
  if (type === 'Date') return text;
  const instant = text.includes('T') ? text.replace(/(T[\d:.]+)$/, '$1Z') : `${text}T00:00:00Z`;
  if (type === 'DateTime') return `datetime'${instant.replace(/Z$/, '')}'`;
  return version === 2 ? `datetimeoffset'${instant}'` : instant;
}
