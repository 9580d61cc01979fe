#!/usr/bin/env node
process.argv.splice(2, 0, 'neutron-db-manage');
import('./deuteron.js');
