// What the server declares as `dict[str, Any]`. Nothing checks these against the Python, so
// remove an entry once its reply has a model.

/** By the route that gives the dictionary, or by the field that holds it. */
export interface Undescribed {
  "GET /tasks/recent": EndedTask;
  "GET /tasks/set-aside": EndedTask & { opening: string };
  "GET /notes": ListedNote;
  "GET /templates": SchemaRecord;
  labels: SchemaRecord;
  known: SchemaRecord;
  models: ModelVersion;
  rows: Finding;
  scores: Scores;
}

interface EndedTask
  extends Pick<Reply<"GET /tasks/{task}">, "task" | "unit" | "queue" | "state" | "note"> {
  comment: string;
}

interface ListedNote {
  id: string;
  patient: string | null;
  words: number;
  confirmed_words: number;
  complete: 0 | 1;
  opening: string;
}

/** A schema file's content. Defaults are left out. */
interface SchemaRecord {
  entities: (Label & { colour?: string; key?: string; head?: boolean })[];
  relations: (Label & { arguments: string[][]; symmetric?: boolean })[];
  attributes: (Label & { labels?: string[]; values?: string[] })[];
}

interface Label {
  name: string;
  description?: string;
}

interface ModelVersion {
  model: number;
  time: string;
  version: string;
  origin: string;
  words: number;
}

/** A row of the `heads` table. Its other columns depend on the schema. */
interface Finding {
  [column: string]: string | number | null;
  note: string;
  patient: string | null;
  date: string | null;
  label: string;
  text: string;
  start: number;
  concept: string | null;
  group: string | null;
  assertion: string | null;
  section: string | null;
  snippet: string;
  source: string;
  confidence: number | null;
}

type Interval = [number, number] | null;

interface Score {
  precision: number;
  recall: number;
  f1: number;
  support: number;
  interval: Interval;
  precision_interval: Interval;
  recall_interval: Interval;
}

type Accuracy = Record<
  "sensitivity" | "specificity" | "ppv" | "npv",
  { value: number | null; interval: Interval; of: number }
>;

interface Scores
  extends Record<
    "entities" | "attributes" | "relations",
    { micro: Score; labels: Record<string, Score> }
  > {
  tables?: Record<string, Record<string, Accuracy>>;
  groups?: Record<string, Scores & { notes: number }>;
  /** Only a group has this. */
  notes?: number;
  sample?: Scores;
}
