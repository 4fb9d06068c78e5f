// What a user of the generated types would write. It must compile under --strict.
import type { components, paths } from "./api";

type Schemas = components["schemas"];
type Trace = paths["/v1/trace/{id}"]["get"]["responses"][200]["content"]["application/json"];

// A field that has a default may be left out.
export const recall: Schemas["RecallRequest"] = { query: "Who does Leaf report to?" };
export const run: Schemas["RunRequest"] = {};
export const key: Schemas["KeyRequest"] = {};
export const purge: Schemas["PurgeRequest"] = { profile: "ada" };
export const settings: Schemas["SettingsRequest"] = { max_edges: null };
export const remember: Schemas["RememberRequest"] = { relationships: [{ note: "Pin it." }] };

// @ts-expect-error: one that has none may not.
export const fill: Schemas["FillRequest"] = { entities: [] };

// A reply's fields are never undefined.
export const statedAt = (r: Schemas["Relationship"]): string | null => r.stated_at;
export const pathCount = (reply: Schemas["Recall"]): number => reply.paths.length;

export function describe(trace: Trace): string {
  switch (trace.kind) {
    case "community":
      return "title" in trace.record ? trace.record.title : trace.record.reason;
    case "relationship":
      return trace.record.predicate;
    case "entity":
      return trace.record.name;
    case "conflict":
      return trace.record.conflict_id;
    case "run":
      return trace.record.window_key;
  }
}

export function evidence(trace: Trace): string[] {
  return trace.items.flatMap((item) => (item.kind === "evidence" ? [item.text] : []));
}
