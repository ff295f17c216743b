import { tableExamples } from '../../../test/harness/command-examples.ts';
import { DATABASES } from './databases.ts';

tableExamples(DATABASES, [
  ["sqlite3 app.db 'select * from t where a > 1'", ''],
  ["sqlite3 app.db 'create table t(a)'", 'write app.db'],
  ['pg_dump -f docs/schema.sql app', 'write docs/schema.sql'],
  ["psql -c 'select 1 > 0'", 'unknown'],
  ["sqlite3 -readonly app.db '.once docs/a.csv' 'select 1'", 'write docs/a.csv'],
  ["psql -c '\\copy (select 1) to docs/a.csv'", 'write docs/a.csv; unknown'],
  ["psql -c '\\copy t to stdout'", 'unknown'],
  ['sqlite3 app.db < /dev/null', ''],
  ['duckdb -c "COPY t TO \'a.parquet\' (FORMAT parquet)"', 'write a.parquet'],
  ['duckdb -c "COPY t FROM \'a.csv\'"', ''],
]);
