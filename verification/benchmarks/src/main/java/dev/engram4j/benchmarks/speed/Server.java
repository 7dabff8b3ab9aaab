package dev.engram4j.benchmarks.speed;

import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;

/** The servers that {@code .ci/servers start} names in the environment. */
enum Server {
  REDIS,
  POSTGRES,
  MARIADB,
  CHROMA;

  private static final int PAGE = 1_000;

  String variable() {
    return "ENGRAM4J_TEST_" + name();
  }

  /** Returns a store on this server with the rows of a SQLite store. It is kept for later runs. */
  Optional<String> copyOf(String file, String name) throws SQLException {
    String server = System.getenv(variable());
    if (server == null) {
      return Optional.empty();
    }
    String location =
        switch (this) {
          case REDIS -> server + "?prefix=" + name;
          case CHROMA -> server + "?collection=" + name;
          case POSTGRES -> withSchema(server, name) + "&currentSchema=" + name;
          case MARIADB -> withSchema(server, name).replaceFirst("(//[^/]+/)[^?]*", "$1" + name);
        };
    try (Store source = Stores.open(file, StoreOptions.defaults());
        Store target = Stores.open(location, StoreOptions.defaults())) {
      if (target.read(Names.MANIFEST, 1, 1).isEmpty()) {
        System.err.println("Filling " + target.location());
        copy(source, target, Names.journal(Fixtures.OWNER));
        copy(source, target, Names.MANIFEST);
      }
    }
    return Optional.of(location);
  }

  /** The library's own copy would also read it all back, and fill Chroma's catalog. */
  private static void copy(Store source, Store target, String journal) {
    for (long from = 1; ; from += PAGE) {
      List<byte[]> page = source.read(journal, from, PAGE);
      if (page.isEmpty()) {
        break;
      }
      target.appendAll(journal, from, page);
    }
    for (List<String> keys : Batches.of(source.blobKeys(journal), PAGE)) {
      target.putBlobs(journal, source.getBlobs(journal, keys));
    }
  }

  private static String withSchema(String url, String schema) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE SCHEMA IF NOT EXISTS " + schema);
    }
    return url;
  }
}
