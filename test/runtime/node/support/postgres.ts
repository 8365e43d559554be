import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import which from "which";
import { execute } from "../../../../scripts/environments";
import { Unavailable } from "../../../support/needs";

const DEBIAN = "/usr/lib/postgresql";

function freePort(): Promise<number> {
  return new Promise((resolve) => {
    const server = net.createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address() as net.AddressInfo;
      server.close(() => resolve(port));
    });
  });
}

/** A cluster of its own on loopback. PostgreSQL refuses to run as root, so root runs it as `postgres`. */
export async function startPostgres(password?: string): Promise<{ url: string; stop(): Promise<void> }> {
  const installed = fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).map((version) => `${DEBIAN}/${version}/bin`) : [];
  const initdb = which.sync("initdb", { nothrow: true, path: [...installed, process.env.PATH].join(path.delimiter) });
  if (!initdb) throw new Unavailable("PostgreSQL is not installed (on Debian: apt-get install postgresql)");

  const id = async (flag: string) => Number((await execute("id", [flag, "postgres"])).stdout);
  const user = process.getuid?.() === 0 ? { uid: await id("-u"), gid: await id("-g") } : undefined;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-postgres-"));
  if (user) fs.chownSync(folder, user.uid, user.gid);
  const call = (program: string, ...args: string[]) =>
    execute(path.join(path.dirname(initdb), program), ["-D", "data", ...args], { ...user, cwd: folder });

  const port = await freePort();
  if (password) fs.writeFileSync(path.join(folder, "password"), password);
  const auth = password ? ["--auth=scram-sha-256", "--pwfile=password"] : ["--auth=trust"];
  await call("initdb", "--username=test", ...auth, "--no-sync", "--no-locale", "--encoding=UTF8");
  await call("pg_ctl", "start", "-w", "-l", "log", "-o", `-h 127.0.0.1 -p ${port} -F -c unix_socket_directories=`);
  return {
    url: `postgresql://test@127.0.0.1:${port}/postgres`,
    async stop() {
      // A pool's end() resolves before its sockets close, and a "fast" stop would send them an uncaught error.
      await call("pg_ctl", "stop", "-w", "-m", "smart");
      fs.rmSync(folder, { recursive: true });
    },
  };
}
