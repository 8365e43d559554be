// npm's `prepare` step: builds `dist`. It is plain JavaScript because a global install runs it with no tools installed.
import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const npm = (words) => execSync(`npm ${words} --global=false --prefix .`, { stdio: "inherit" });

/**
 * In a global install from a git URL, npm links the package's place to its temporary clone, unpacks through that link,
 * and then deletes the clone. A real folder in that place keeps the files.
 */
function replaceLinkToClone() {
  const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!prefix || !path.basename(process.cwd()).startsWith("git-clone")) return;
  const place = path.join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
  if (!fs.existsSync(place) || fs.realpathSync(place) !== fs.realpathSync(".")) return;
  fs.unlinkSync(place);
  fs.mkdirSync(place);
}

if (!fs.existsSync("node_modules/tsx")) npm("ci --include=dev --ignore-scripts --no-audit --no-fund --prefer-offline");
npm("run build");
replaceLinkToClone();
