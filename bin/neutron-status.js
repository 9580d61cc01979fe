#!/usr/bin/env node
process.argv.splice(2, 0, 'neutron-status');
import('./deuteron.js');
