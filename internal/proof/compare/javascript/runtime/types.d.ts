// What the files of the runtime hand each other. The first part mirrors the Go package.

/** A use that says little: it suits either of two types, it is checked for null, its truth is tested, or it becomes text. */
type Hint = 'either' | 'checked' | 'tested' | 'printed';

/** A type: declared, or guessed from what the code does with a name. */
interface Shape {
  kind: 'name' | 'literal' | 'union' | 'both' | 'tuple' | 'object' | 'function' | 'usage' | Hint;
  name?: string;
  of?: Shape[];
  members?: Parameter[];
  value?: string | number;
}

interface Parameter {
  name: string;
  shape: Shape;
  optional?: boolean;
  rest?: boolean;
  declared?: boolean;
}

interface Callable {
  role: 'function' | 'constructor' | 'method' | 'getter' | 'setter' | 'value' | 'load' | 'closure';
  name: string;
  module: string;
  root: string;
  path: string[];
  public: boolean;
  parameters: Parameter[];
  class: number;
  state?: string[];
}

interface Subject {
  callable: number;
  functions: number[];
  needs?: number[];
  oldNeeds?: number[];
  early?: number[];
  strings?: string[];
  numbers?: number[];
  regexps?: string[];
  keys?: string[];
  nullish: boolean;
  nan: boolean;
  waits: boolean;
}

interface Order {
  root: string;
  callables: Callable[];
  classes: Record<string, number>;
  types: Record<string, Shape>;
  usages: Record<string, Record<string, Shape[]>>;
  private: Record<string, boolean>;
  modules: Record<string, { code: string; error?: string }>;
  subjects: Subject[];
  budget: number;
}

/** How to make a value. It is JSON, so it can be kept, varied and made again on the other side. */
interface Recipe {
  t:
    | 'undefined'
    | 'null'
    | 'boolean'
    | 'number'
    | 'string'
    | 'bigint'
    | 'symbol'
    | 'regexp'
    | 'date'
    | 'buffer'
    | 'bytes'
    | 'url'
    | 'query'
    | 'error'
    | 'array'
    | 'set'
    | 'map'
    | 'iterator'
    | 'stream'
    | 'promise'
    | 'object'
    | 'function'
    | 'instance'
    | 'cycle'
    | 'same';
  /** The value, a function's source, a class's name, how far up a cycle leads, or which argument is given again. */
  v?: any;
  /** Elements, values, a map's pairs, a constructor's arguments, or what a function returns. */
  items?: Recipe[];
  keys?: string[];
  /** What was called on an instance since it was made. */
  steps?: Step[];
  mode?: 'throws' | 'rejects' | 'slow' | 'method' | 'bare';
}

/** One call. A method is called on what the input's first constructor made. */
interface Step {
  id: number;
  callable: number;
  args: Recipe[];
  /** For a closure: the path to it from a value that an earlier step left. */
  from?: string[];
  /** For a closure that nothing holds: call it on an object, which it may hand on as `this`. */
  bound?: boolean;
  /** The next step starts while this one is pending. */
  hurry?: boolean;
  /** Milliseconds that pass before it. */
  later?: number;
  /** An iterator that it returns is closed after so many items. */
  take?: number;
}

/** A file's content, a folder, or a symbolic link. */
type Entry = string | null | { link: string };

interface Input {
  steps: Step[];
  /** The id of the step that calls the subject. */
  main: number;
  files?: Record<string, Entry>;
  env?: Record<string, string>;
  /** For loading a module: the exports to look at. */
  names?: string[];
  distance: number;
  /** 1 if callers may never give it, and 2 if it is of another type than theirs. */
  doubt?: number;
}

interface Observation {
  aspect: string;
  text: string;
}

/** A function that the code handed out. */
interface Handle {
  from: string[];
  callable: number;
}

interface Outcome {
  seen: Observation[];
  faint: Observation[];
  outside: boolean;
  /** It failed with an error that the code did not mean. */
  broke: boolean;
  endless: boolean;
  /** How many turns it took. */
  work: number;
  quirk: boolean;
  blind: string;
  /** A hash of what other changed functions did before the subject was called. */
  premise: string;
  sites: Map<number, number>;
  entered: number[];
  /** These help to derive more inputs. */
  operands: [site: number, left: string | number, right: string | number][];
  handles: Handle[];
  usesTime: boolean;
  yielded: boolean;
  missingFiles: string[];
  variables: string[];
  names: string[];
}

/** Another value for some place in an input, and how doubtful it is. */
type Option = [recipe: Recipe, doubt: number];

/** A place in an input, and what is known of its values. */
interface Slot {
  recipe: Recipe;
  name: string;
  shape?: Shape;
  declared: boolean;
  optional: boolean;
  /** It is a whole argument. */
  whole?: boolean;
  module: string;
  put: (recipe: Recipe) => Input;
}

/** Some variants of an input. They are made only if asked for. */
type Move = () => (() => Input)[];

type Account = InstanceType<typeof import('./account.cjs').Account>;
type Chance = InstanceType<typeof import('./chance.cjs').Chance>;
type Corpus = InstanceType<typeof import('./corpus.cjs').Corpus>;
type Modules = InstanceType<typeof import('./modules.cjs').Modules>;
type Renderer = InstanceType<typeof import('./renderer.cjs').Renderer>;
type Shapes = InstanceType<typeof import('./shapes.cjs').Shapes>;
type Values = InstanceType<typeof import('./values.cjs').Values>;
