import { tableExamples } from '../../../test/harness/command-examples.ts';
import { RUST } from './rust.ts';

tableExamples(RUST, [
  ['cargo fmt --all -- --check', ''],
  ['cargo +nightly fmt --check', ''],
  ['cargo clippy --all-targets -- -D warnings', 'unknown'],
  ['cargo build --release', 'unknown'],
  ['cargo install ripgrep', 'unknown'],
  ['cargo update --dry-run', ''],
  ['rustfmt --check src/main.rs', ''],
  ['cargo fmt', 'write .'],
  ['cargo clippy --fix --allow-dirty', 'unnamed .'],
  ['cargo new crates/x --lib', 'unnamed crates/x'],
  ['cargo remove serde', 'write Cargo.toml; write Cargo.lock; unknown'],
  ['cargo update -p serde', 'write Cargo.lock; unknown'],
  ['rustfmt --edition 2021 src/main.rs', 'write src/main.rs'],
  ['cargo tree -i serde', ''],
  ['cargo init', 'unnamed .'],
  ['cargo fix --edition', 'unnamed .'],
  ['cargo insta accept', 'unnamed .'],
  ['cargo generate gh:a/b', 'unnamed .; unknown'],
  ['cargo +nightly fmt --all', 'write .'],
  ['INSTA_UPDATE=always cargo test', 'unnamed .; unknown'],
  ['cargo fmt -- --emit stdout', ''],
  ['cargo sqlx prepare --check', ''],
  ['cargo sqlx migrate add users', 'unnamed .'],
  ['cargo fmt --version', ''],
]);
