import { tableExamples } from '../../../test/harness/command-examples.ts';
import { PHP } from './php.ts';

tableExamples(PHP, [
  ['php-cs-fixer fix src', 'write src'],
  ['phpstan analyse', ''],
  ['vendor/bin/pint --test', ''],
  ['composer require monolog/monolog', 'write composer.json; write composer.lock; unknown'],
  ['php artisan make:model Post', 'unnamed .'],
  ['composer validate', ''],
]);
