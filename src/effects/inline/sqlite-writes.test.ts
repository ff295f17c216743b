import { examples } from '../../../test/harness/command-examples.ts';

const python = (...lines) => `python3 - <<'EOF'\nimport sqlite3\n${lines.join('\n')}\nEOF`;
const OPEN = "db = sqlite3.connect('app.db')";

examples([
  [python(OPEN, "db.execute('INSERT INTO t VALUES (?)', (1,))", 'db.commit()'), 'write app.db; unknown'],
  [python(OPEN, "sql = '''\n  create table t(a);'''", 'db.cursor().executescript(sql)'), 'write app.db; unknown'],
  [python(OPEN, "print('delete these:', db.execute('select * from t').fetchall())"), 'unknown'],
  [python(OPEN, "db.execute('create temp table t(a)')", "db.execute('insert into t values (1)')"), 'unknown'],
  [python(OPEN, "copy = sqlite3.connect(':memory:')", "copy.execute('create table t(a)')"), 'unknown'],
  [python("sqlite3.connect(':memory:').execute('create table t(a)')"), 'unknown'],
  [python("sqlite3.connect('file:app.db?mode=ro', uri=True).execute('delete from t')"), 'unknown'],
]);
