import {
  type FilterFunction,
  FunctionExpressionType,
  JSONPathEnvironment,
  type JSONPathNode,
  type JSONPathQuery,
  jsonpath,
} from 'json-p3';
import { RE2JS } from 're2js';
import type { Json } from '../model/json.js';
import { LIMITS } from '../model/limits.js';

/** `match` or `search`, in linear time, since the text is a stranger's. RFC 9535 makes a bad pattern false. */
function patternFunction(test: 'matches' | 'find'): FilterFunction {
  let last: RE2JS | undefined;
  return {
    argTypes: [FunctionExpressionType.ValueType, FunctionExpressionType.ValueType],
    returnType: FunctionExpressionType.LogicalType,
    call(text, pattern) {
      if (typeof text !== 'string' || typeof pattern !== 'string') return false;
      try {
        if (last?.pattern() !== pattern) last = RE2JS.compile(pattern);
        return last.matcher(text)[test]();
      } catch {
        return false;
      }
    },
  };
}

// Each level of XML is a list and an object.
const environment = new JSONPathEnvironment({ maxRecursionDepth: 2 * LIMITS.nesting + 10 });
environment.functionRegister.set('match', patternFunction('matches')).set('search', patternFunction('find'));

/** json-p3 refuses a number such as 0.5, and takes it as 5e-1. Text in quotes is left alone. */
function withoutLeadingZeros(path: string): string {
  return path.replace(
    /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<![\w.-])(0(?:\.\d+)?(?:e[-+]?\d+)?)(?![\w.])/gi,
    (token, number) => (number === undefined ? token : Number(number) === 0 ? '0' : Number(number).toExponential()),
  );
}

function rootQueriesIn(node: unknown): jsonpath.expressions.RootQuery[] {
  if (typeof node !== 'object' || node === null || node === environment) return [];
  const inner = Object.values(node).flatMap(rootQueriesIn);
  return node instanceof jsonpath.expressions.RootQuery ? [node, ...inner] : inner;
}

export interface Path {
  segments: JSONPathQuery['segments'];
  find(document: Json): Iterable<JSONPathNode>;
}

/** @throws unless the path follows RFC 9535. */
export function compilePath(path: string): Path {
  const query = environment.compile(withoutLeadingZeros(path));
  const rootQueries = rootQueriesIn(query);
  return {
    segments: query.segments,
    find(document) {
      // In a filter within a filter, json-p3 takes `$` for the outer one's `@`. It also runs it for every item.
      for (const each of rootQueries) {
        let nodes: jsonpath.JSONPathNodeList | undefined;
        each.evaluate = () => (nodes ??= each.path.query(document));
      }
      return query.lazyQuery(document);
    },
  };
}
