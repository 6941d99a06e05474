// node dolos_pairs.mjs FOLDER STARTER OUT, where @dodona/dolos-lib is installed: Dolos's best pairs.
import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Dolos } from "@dodona/dolos-lib";

const [folder, starter, out] = process.argv.slice(2);
const paths = readdirSync(folder).map((name) => join(folder, name));
const report = await new Dolos({ language: "python", sortBy: "similarity" }).analyzePaths(paths, starter);
const student = (file) => basename(file.path, ".py");
const pairs = report.allPairs().slice(0, 5 * paths.length).map((pair) => ({
  students: [student(pair.leftFile), student(pair.rightFile)],
  score: pair.similarity,
}));
writeFileSync(out, JSON.stringify({ pairs }));
