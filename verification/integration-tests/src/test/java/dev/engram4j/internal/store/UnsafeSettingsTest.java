package dev.engram4j.internal.store;

import static dev.engram4j.testing.TestStore.PATIENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.durability.OwnServer;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.SelfSigned;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real servers with settings that lose or expose memory. Redis has its own test. */
class UnsafeSettingsTest {
  private static final byte[] COMMIT = "a commit".getBytes(UTF_8);

  @TempDir Path folder;

  @Test
  void postgresWithoutSynchronousCommitIsRefusedAndIfAcceptedStillFlushesAnErasure()
      throws SQLException {
    String safe = TestStore.POSTGRES.freshLocation(folder);
    String lax = safe + "&options=-c%20synchronous_commit=off";
    assertRefusedUnlessAccepted(lax, "synchronous_commit", "Set synchronous_commit = on");
    execute(
        safe,
        "ALTER TABLE engram4j_commits ADD waited text DEFAULT current_setting('synchronous_commit')");

    try (Store store = Stores.open(lax + "&accept=synchronous_commit", PATIENT)) {
      store.append("a", 1, COMMIT);
      store.forErasure().append("a", 2, COMMIT);
      store.append("a", 3, COMMIT);
    }

    assertThat(
            column(safe, "SELECT waited FROM engram4j_commits WHERE journal = 'a' ORDER BY slot"))
        .containsExactly("off", "on", "off");
  }

  @Test
  void postgresWithoutFsyncIsRefused() throws Exception {
    TestStore.POSTGRES.server();
    try (OwnServer server = new OwnServer(TestStore.POSTGRES, folder)) {
      String location = server.start();
      execute(location, "ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()");
      Patiently.await().until(() -> column(location, "SHOW fsync").contains("off"));

      assertRefusedUnlessAccepted(location, "fsync", "Set fsync = on");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SET UNLOGGED | unlogged | SET LOGGED",
        "DISABLE ROW LEVEL SECURITY | row_security | ENABLE ROW LEVEL SECURITY"
      })
  void postgresTablesThatACrashEmptiesOrAnyRoleReadsAreRefused(
      String change, String name, String remedy) throws SQLException {
    String location = TestStore.POSTGRES.freshLocation(folder);
    Stores.open(location, PATIENT).close();
    execute(
        location,
        "GRANT SELECT ON engram4j_blobs TO PUBLIC",
        "ALTER TABLE engram4j_blobs " + change);

    assertRefusedUnlessAccepted(location, name, "ALTER TABLE engram4j_blobs " + remedy);
  }

  @Test
  void rowSecurityHidesMemoryFromAnotherRoleWhichIsToldThePolicyThatItNeeds() throws SQLException {
    String owner = TestStore.POSTGRES.freshLocation(folder);
    try (Store store = Stores.open(owner, PATIENT)) {
      store.append("a", 1, COMMIT);
    }
    String role = column(owner, "SELECT current_schema()").get(0);
    execute(
        owner,
        "CREATE ROLE " + role + " LOGIN PASSWORD 'app'",
        "GRANT USAGE ON SCHEMA " + role + " TO " + role,
        "GRANT SELECT, INSERT, UPDATE, DELETE ON engram4j_commits, engram4j_blobs TO " + role);
    String app = owner + "&user=" + role + "&password=app";
    assertThat(column(app, "SELECT journal FROM engram4j_commits")).isEmpty();

    String refusal = catchThrowable(() -> Stores.open(app, PATIENT)).getMessage();
    execute(owner, refusal.substring(refusal.indexOf("CREATE POLICY")));

    try (Store store = Stores.open(app, PATIENT)) {
      assertThat(store.append("a", 2, COMMIT)).isTrue();
      assertThat(store.read("a", 1, 9)).hasSize(2);
    }
  }

  @Test
  void runningTheSchemaAgainLeavesExistingTablesAsTheyAre() throws SQLException {
    String location = TestStore.POSTGRES.freshLocation(folder);
    Stores.open(location, PATIENT).close();
    execute(location, "ALTER TABLE engram4j_commits DISABLE ROW LEVEL SECURITY");

    execute(
        location, Resources.text(Store.class, "/dev/engram4j/schema/postgresql/R__engram4j.sql"));

    assertThat(
            column(
                location,
                "SELECT relrowsecurity::text FROM pg_class WHERE oid = 'engram4j_commits'::regclass"))
        .containsExactly("false");
    Stores.open(location, PATIENT).close();
  }

  @Test
  void aMariaDbThatDoesNotFlushIsRefusedAndAMySqlUrlGetsItsTlsFromTheOtherDriver()
      throws Exception {
    String plain = TestStore.MARIADB.freshLocation(folder);
    assertThat(cipher(plain)).isEmpty();
    assertThatThrownBy(() -> cipher(plain + "&sslMode=REQUIRED")).hasMessageContaining("ssl");
    assertThatThrownBy(() -> cipher(plain + "&requireSSL=true")).hasMessageContaining("ssl");

    SelfSigned tls = SelfSigned.in(folder);
    try (OwnServer server = new OwnServer(TestStore.MARIADB, folder)) {
      String location =
          server.startWith(
              "--ssl-cert=" + tls.certificate(),
              "--ssl-key=" + tls.key(),
              "--innodb-flush-log-at-trx-commit=2");
      String trusting =
          "&trustCertificateKeyStoreUrl="
              + tls.store().toUri()
              + "&trustCertificateKeyStorePassword="
              + SelfSigned.PASSWORD;

      for (String secure :
          List.of("", "&sslMode=REQUIRED", "&useSSL=true", "&sslMode=VERIFY_IDENTITY" + trusting)) {
        assertThat(cipher(location + secure)).as(secure).isNotEmpty();
      }
      for (String off : List.of("&sslMode=DISABLED", "&useSSL=false")) {
        assertThat(cipher(location + off)).as(off).isEmpty();
      }
      for (String unverifiable : List.of("&sslMode=VERIFY_CA", "&verifyServerCertificate=true")) {
        assertThatThrownBy(() -> cipher(location + unverifiable))
            .as(unverifiable)
            .isInstanceOf(SQLException.class);
      }
      assertRefusedUnlessAccepted(location, "innodb_flush_log_at_trx_commit", "= 1");
    }
  }

  @Test
  void sqliteOnANetworkFileSystemIsUnsafe() {
    assertThat(Stream.of("nfs", "nfs4", "cifs", "smbfs"))
        .allMatch(type -> !Sqlite.unsafeOn(type).isEmpty());
    assertThat(Stream.of("ext4", "overlay", "apfs", "NTFS"))
        .allMatch(type -> Sqlite.unsafeOn(type).isEmpty());

    Path file = folder.resolve("memory.db");
    Stores.open(file + "?accept=network-file-system", PATIENT).close();
    assertThat(file).exists();
  }

  @Test
  void chromaKeepsACatalogOnlyIfAskedAndErasureStillCoversAnOldOne() {
    String asking = TestStore.CHROMA.freshLocation(folder);
    ChromaBrowser chroma = new ChromaBrowser(asking);
    WordEmbedder embedder = new WordEmbedder();
    MemoryScope ann = MemoryScope.user("ann");
    try (Engram plain =
            Engram.builder().store(asking.replace("catalog=true&", "")).embedder(embedder).build();
        Engram listing = Engram.builder().store(asking).embedder(embedder).build()) {
      plain.record(MemoryScope.user("bob"), EpisodeDraft.event("A cello"));
      plain.flush();
      assertThat(chroma.hasCatalog(embedder.id())).isFalse();

      listing.record(ann, EpisodeDraft.event("A kayak"));
      listing.flush();
      assertThat(chroma.documents(embedder.id())).containsExactly("A kayak");

      plain.eraseOwner(ann);
      assertThat(chroma.documents(embedder.id())).isEmpty();
    }
  }

  private static void assertRefusedUnlessAccepted(String location, String name, String remedy) {
    assertThatThrownBy(
            () -> Engram.builder().store(location).keywordOnly().acceptUnsafe("other").build())
        .hasMessageContainingAll(remedy, "accept=" + name, "password=***");
    Stores.open(location.replace("?", "?accept=other," + name + "&"), PATIENT).close();
    Engram.builder().store(location).keywordOnly().acceptUnsafe(name).build().close();
  }

  /**
   * Returns the cipher of a connection that MariaDB's driver makes for a MySQL URL, as the
   * command's does.
   */
  private static String cipher(String location) throws SQLException {
    String rest = location.substring("jdbc:mariadb:".length());
    try (Database database =
        MySql.at("jdbc:mysql:", rest, PATIENT.timeout(), List.of("jdbc:mariadb:"))) {
      return database.query("SHOW STATUS LIKE 'Ssl_cipher'", row -> row.getString(2)).get(0);
    }
  }

  private static void execute(String url, String... statements) throws SQLException {
    try (Session session = new Session(DriverManager.getConnection(url))) {
      session.execute(statements);
    }
  }

  private static List<String> column(String url, String sql) throws SQLException {
    try (Session session = new Session(DriverManager.getConnection(url))) {
      return session.query(sql, row -> row.getString(1));
    }
  }
}
