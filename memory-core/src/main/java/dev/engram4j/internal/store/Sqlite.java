package dev.engram4j.internal.store;

import dev.engram4j.EngramException;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.spi.store.UnsafeSetting;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;

/**
 * A SQLite file in write-ahead mode, where readers never wait. Writers of one instance queue for a
 * single connection, and other instances and processes wait on SQLite's own lock.
 */
final class Sqlite implements Database {

  private static final int READERS = 16;
  private static final long PAUSE_NANOS = 5_000_000;
  private static final int BUSY = 5;

  /** Lends a connection until a deadline. */
  interface Sessions {
    <T> T use(CallDeadline deadline, Work<T> work) throws SQLException;
  }

  private static final String COMMITS_TABLE =
      """
      CREATE TABLE IF NOT EXISTS engram4j_commits (journal TEXT NOT NULL, slot INTEGER NOT NULL,
        padding BLOB NOT NULL, payload BLOB NOT NULL, PRIMARY KEY (journal, slot))""";
  private static final String BLOBS_TABLE =
      """
      CREATE TABLE IF NOT EXISTS engram4j_blobs (journal TEXT NOT NULL, name TEXT NOT NULL,
        padding BLOB NOT NULL, payload BLOB NOT NULL, PRIMARY KEY (journal, name))""";

  // Busy, locked, out of memory, an I/O error, a full disk and a lost race for a lock.
  private static final Set<Integer> TRANSIENT = Set.of(BUSY, 6, 7, 10, 13, 15);

  /** The write-ahead log needs shared memory, which these file systems cannot give. */
  private static final Pattern NETWORK = Pattern.compile("nfs\\d?|cifs|smb\\w*|afpfs|fuse\\.sshfs");

  private final Path file;
  private final WriterLock writerLock;
  private final Duration timeout;
  private final SessionPool readers;
  private final SessionPool writer;
  private final WriteAheadLog writeAheadLog;

  @SuppressWarnings("ThreadLocalUsage") // It concerns one thread's use of this one store.
  private final ThreadLocal<Boolean> defers = ThreadLocal.withInitial(() -> false);

  /** The session whose open transaction this thread's calls join. */
  @SuppressWarnings("ThreadLocalUsage") // As above.
  private final ThreadLocal<Session> joined = new ThreadLocal<>();

  /** Known from the first connection on. A file keeps the size that it was created with. */
  private volatile int pageSize;

  Sqlite(Path file, StoreOptions options) {
    this.file = file;
    this.timeout = options.timeout();
    this.readers = new SessionPool(this::connect, READERS, null);
    this.writer = new SessionPool(this::connect, 1, null);
    this.writeAheadLog = new WriteAheadLog(this::asWriter);
    if (!options.createSchema() && Files.notExists(file)) {
      throw EngramException.permanent("There is no store at " + file + ".", null);
    }
    this.writerLock = new WriterLock(createPrivately(file));
  }

  @Override
  public JdbcStore newStore() {
    return new WholeRowStore(this, (names, payload) -> Padding.of(pageSize, names, payload));
  }

  @Override
  public <T> List<T> query(String sql, Session.RowReader<T> reader, Object... arguments)
      throws SQLException {
    // Bulk work changes the pages that it reads, and each connection has its own cache of them.
    return use(
        defers.get() ? this::asWriter : readers::use,
        session -> session.query(sql, reader, arguments));
  }

  @Override
  public <T> T write(Work<T> work) throws SQLException {
    if (!defers.get() || joined.get() != null) {
      return use(this::asWriter, work);
    }
    // In write-ahead mode this risks the newest commits in a power cut, and never the file.
    return use(
        this::asWriter,
        session -> {
          session.execute("PRAGMA synchronous = NORMAL");
          T result = work.run(session);
          // After a failure the pool closes the connection instead.
          session.execute("PRAGMA synchronous = FULL");
          return result;
        });
  }

  @Override
  public <T> T transact(Work<T> work) throws SQLException {
    if (joined.get() != null) {
      return write(work);
    }
    return write(
        session -> {
          // A deferred transaction fails rather than waits when another process has written.
          session.execute("BEGIN IMMEDIATE");
          T result = work.run(session);
          session.execute("COMMIT");
          return result;
        });
  }

  @Override
  public boolean tryInTransaction(Runnable work) throws SQLException {
    return transact(
        session -> {
          joined.set(session);
          try {
            work.run();
            return true;
          } finally {
            joined.remove();
          }
        });
  }

  @Override
  public boolean hasSchema() throws SQLException {
    String sql =
        "SELECT name FROM sqlite_schema WHERE name IN ('engram4j_commits', 'engram4j_blobs')";
    return query(sql, row -> row.getString(1)).size() == 2;
  }

  @Override
  public void createSchema() throws SQLException {
    transact(session -> session.execute(COMMITS_TABLE, BLOBS_TABLE));
  }

  @Override
  public List<UnsafeSetting> unsafeSettings() {
    try {
      return unsafeOn(Files.getFileStore(file).type());
    } catch (IOException unknown) {
      // Some containers hide their mounts.
      return List.of();
    }
  }

  static List<UnsafeSetting> unsafeOn(String fileSystem) {
    return NETWORK.matcher(fileSystem).matches()
        ? List.of(
            new UnsafeSetting(
                "network-file-system",
                "The file is on " + fileSystem + ", where a second machine would corrupt it.",
                "Move it to a local disk, or use a database server."))
        : List.of();
  }

  @Override
  public void scrub() throws SQLException {
    // Deleted bytes are zeroed in the file, but older copies of their pages stay in the log.
    if (!defers.get()) {
      writeAheadLog.empty(CallDeadline.after(timeout));
    }
  }

  @Override
  public void deferDurability(boolean defer) {
    defers.set(defer);
  }

  @Override
  public boolean isTransient(SQLException failure) {
    return failure instanceof SQLTimeoutException || TRANSIENT.contains(code(failure));
  }

  @Override
  public boolean isRemote() {
    return false;
  }

  @Override
  public String location() {
    return file.toString();
  }

  @Override
  public void close() {
    readers.close();
    writer.close();
  }

  /** Sets how long a session's statements wait for a lock that another connection holds. */
  static void waitForLocks(Session session, int millis) throws SQLException {
    session.connection().unwrap(SQLiteConnection.class).setBusyTimeout(millis);
  }

  private <T> T asWriter(CallDeadline deadline, Work<T> work) throws SQLException {
    return writer.use(deadline, session -> writerLock.holding(deadline, session, work));
  }

  private <T> T use(Sessions pool, Work<T> work) throws SQLException {
    Session open = joined.get();
    if (open != null) {
      return work.run(open);
    }
    CallDeadline deadline = CallDeadline.after(timeout);
    return pool.use(
        deadline,
        session -> {
          waitForLocks(session, deadline.millisLeft());
          return work.run(session);
        });
  }

  private Session connect(CallDeadline deadline) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(deadline.millisLeft());
    config.setGetGeneratedKeys(false);
    // As a URI, a name with a question mark is not taken for settings.
    Connection connection = config.createConnection("jdbc:sqlite:" + file.toUri() + "?mode=rw");
    return Session.open(
        connection,
        session -> {
          if (WalResetBug.isIn(connection.getMetaData().getDatabaseProductVersion())) {
            writerLock.require();
          }
          configure(session, deadline);
          pageSize = session.query("PRAGMA page_size", row -> row.getInt(1)).get(0);
        });
  }

  /** Tries until the deadline, since SQLite refuses a change of mode at once instead of waiting. */
  private static void configure(Session session, CallDeadline deadline) throws SQLException {
    while (true) {
      try {
        session.execute(
            // Every row takes whole pages, so they are the smallest that there are.
            "PRAGMA page_size = 512",
            "PRAGMA journal_mode = WAL",
            "PRAGMA wal_autocheckpoint = 8000",
            "PRAGMA synchronous = FULL",
            "PRAGMA secure_delete = ON",
            "PRAGMA temp_store = MEMORY",
            "PRAGMA journal_size_limit = 67108864");
        return;
      } catch (SQLException e) {
        if (code(e) != BUSY || deadline.hasPassed()) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
  }

  private static int code(SQLException failure) {
    return failure.getErrorCode() & 0xff;
  }

  // Synchronized because closing a file drops every lock that this process holds on it, so no
  // other instance may connect while the new file is still open here. SQLite gives the log the
  // permissions of the file.
  private static synchronized Path createPrivately(Path file) {
    if (Files.isDirectory(file)) {
      throw EngramException.permanent(
          "The store location " + file + " is a folder. Name a file in it.", null);
    }
    try {
      Path folder = file.getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      } else {
        Files.createFile(file);
      }
    } catch (IOException e) {
      if (!(e instanceof FileAlreadyExistsException && Files.exists(file))) {
        throw EngramException.permanent(
            "Could not create the store " + file + " (" + e + "). Name a writable location.", e);
      }
    }
    try {
      return file.toRealPath();
    } catch (IOException e) {
      throw EngramException.permanent("Could not open the store " + file + " (" + e + ").", e);
    }
  }
}
