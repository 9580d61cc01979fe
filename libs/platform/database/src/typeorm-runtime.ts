// Only this file gets the whole of TypeORM from tools/build.js. It is loaded on demand, which spares each service megabytes.
export { DataSource } from 'typeorm';
