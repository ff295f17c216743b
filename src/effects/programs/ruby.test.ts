import { tableExamples } from '../../../test/harness/command-examples.ts';
import { RUBY } from './ruby.ts';

tableExamples(RUBY, [
  ['rufo lib/a.rb', 'write lib/a.rb'],
  ['bundle install', 'unknown'],
  ['bundle exec rspec spec/models --format documentation', 'unknown'],
  ['bundle exec rubocop --parallel', ''],
  ['bin/rails routes | grep users', ''],
  ['bin/rails db:migrate:status', 'unknown'],
  ['bundle add pg', 'write Gemfile; write Gemfile.lock; unknown'],
  ['bundle exec rubocop -A app', 'write app'],
  ['bin/rails g model User name:string', 'unnamed .'],
  ['bundle exec rails db:migrate', 'unnamed db; unknown'],
  ['standardrb --fix', 'write .'],
  ['bundle outdated', ''],
  ['bundle exec brakeman -q', ''],
  ['gem list', ''],
  ['rails generate --help', ''],
  ['rails g model A --pretend', ''],
  ['bundle update rails', 'write Gemfile.lock; unknown'],
  ['bundle exec rails credentials:edit', 'unnamed .; unknown'],
  ['rails app:update', 'unnamed .; unknown'],
  ['bundle exec annotate', 'unnamed .'],
  ['pod install', 'write Podfile.lock; unnamed Pods'],
  ['bundle lock --print', ''],
  ['tapioca dsl', 'unnamed sorbet'],
  ['rails runner \'File.write("a.txt", 1)\'', 'write a.txt; unknown'],
]);
