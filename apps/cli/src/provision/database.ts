import { createDataSource } from '@deuteron/platform/database';
import { messageOf, StartupError, type Config } from '@deuteron/platform/runtime';
import { administratorIn } from './administrator.js';

interface Account {
  user: string;
  password: string;
  database: string;
}

export async function provisionDatabase(config: Config): Promise<void> {
  const { options } = await createDataSource(config);
  const { user: username, password, database } = options.extra as Account;
  if (!username || !password) throw new StartupError('[database] connection names no user with a password');
  const administrator = administratorIn(config, 'database_admin');
  const signIn = { user: administrator.username, password: administrator.password, database: 'information_schema' };
  const source = await createDataSource(config, [], signIn);
  try {
    await source.initialize();
    await source.query('CREATE DATABASE IF NOT EXISTS ??', [database]);
    const accounts = await source.query<{ name: string }[]>('SELECT host AS name FROM mysql.user WHERE user = ?', [
      username,
    ]);
    if (accounts.length === 0) {
      await source.query("CREATE USER ?@'%' IDENTIFIED BY ?", [username, password]);
      accounts.push({ name: '%' });
    }
    for (const { name } of accounts) await source.query('GRANT ALL ON ??.* TO ?@?', [database, username, name]);
  } catch (error) {
    throw new StartupError(
      `the user in [database_admin] cannot create the database and its account: ${messageOf(error)}`,
    );
  } finally {
    if (source.isInitialized) await source.destroy();
  }
  console.log(`The database ${database} exists, and ${username} may use it.`);
}
