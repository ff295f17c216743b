import { tableExamples } from '../../../test/harness/command-examples.ts';
import { JVM } from './jvm.ts';

tableExamples(JVM, [
  ['java -version', ''],
  ['java -jar google-java-format-1.22.jar --replace src/A.java', 'write src/A.java'],
  ['ktlint -F', 'write .'],
  ['javac -d out src/A.java', 'unknown; unnamed out'],
  ['java -jar bfg.jar --delete-files id_rsa', 'git rewrites-history'],
  ['javac src/A.java', 'write src/A.class; unknown'],
  ['kotlinc a.kt -d out', 'unknown; unnamed out'],
  ['keytool -genkeypair -keystore a.jks', 'write a.jks'],
  ['keytool -list -keystore a.jks', ''],
]);
