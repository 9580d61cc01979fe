#!/usr/bin/env node
process.argv.splice(2, 0, 'neutron-ovn-db-sync-util');
import('./deuteron.js');
