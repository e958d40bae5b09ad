// PGlite spends seconds of CPU on initdb at every start, unless it is given a data folder to start from.
import { emit, isStale } from '../files.mjs';

const target = 'dist/pglite-empty.tar.gz';

if (isStale(target, ['node_modules/@electric-sql/pglite/package.json'])) {
  const { PGlite } = await import('@electric-sql/pglite');
  const database = await PGlite.create();
  emit(target, Buffer.from(await (await database.dumpDataDir('gzip')).arrayBuffer()));
  await database.close();
}
