package dev.engram4j.internal.store;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.spi.store.StoreProvider;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/** Opens the store that a location names. */
public final class Stores {

  // Two letters at least, since one letter and a colon is a Windows drive.
  private static final Pattern SCHEME =
      Pattern.compile("\\s*((?:jdbc:)?[A-Za-z][A-Za-z0-9+.-]+:|:memory:)");

  /** The one parameter that every kind of location takes, and that no store sees. */
  private static final Pattern ACCEPT = Pattern.compile("([?&])accept=([\\w,-]*)(?:(&)|\\s*$)");

  private Stores() {}

  /**
   * Connects to a store, and creates its file, tables or collections where they are missing.
   *
   * @throws IllegalArgumentException if the location has none of the supported forms
   */
  public static Store open(String location, StoreOptions options) {
    Matcher accept = ACCEPT.matcher(requireNonNull(location, "location"));
    if (accept.find()) {
      return open(
          location.substring(0, accept.start())
              + (accept.group(3) == null ? "" : accept.group(1))
              + location.substring(accept.end()),
          options.accept(List.of(accept.group(2).split(",", -1))));
    }
    if (location.isBlank()) {
      throw new IllegalArgumentException("The store location is blank. " + Address.FORMS);
    }
    Matcher scheme = SCHEME.matcher(location);
    if (!scheme.lookingAt()) {
      return JdbcStore.open(new Sqlite(path(location), options), options);
    }
    String rest = location.substring(scheme.end()).strip();
    return switch (scheme.group(1)) {
      case "chroma:" -> new ChromaStore(ChromaLocation.parse(rest), options);
      case "jdbc:postgresql:" ->
          JdbcStore.open(Postgres.at(rest, options.timeout(), ServerDatabase.MAX_IDLE), options);
      case "jdbc:mysql:", "jdbc:mariadb:" ->
          JdbcStore.open(MySql.at(scheme.group(1), rest, options.timeout()), options);
      default -> provider(scheme.group(1)).open(location.strip(), options);
    };
  }

  /** Uses the application's connections. Closing the store leaves them open. */
  public static Store open(DataSource dataSource, StoreOptions options) {
    try {
      return JdbcStore.open(DataSources.database(dataSource, options.timeout()), options);
    } catch (SQLException e) {
      throw EngramException.retryable("Could not connect to the DataSource: " + e.getMessage(), e);
    }
  }

  /** Returns an empty store on the heap. Its contents outlive {@code close}. */
  public static Store inMemory() {
    return new InMemoryStore();
  }

  /** Finds the jar that provides the locations which start with a scheme and its colon. */
  private static StoreProvider provider(String start) {
    String scheme = start.substring(0, start.length() - 1);
    return Resources.classLoaders()
        .flatMap(loader -> ServiceLoader.load(StoreProvider.class, loader).stream())
        .map(ServiceLoader.Provider::get)
        .filter(provider -> provider.schemes().contains(scheme))
        .findFirst()
        .orElseThrow(() -> unknown(start));
  }

  /** Quotes only the scheme, because nobody can tell where an unknown one keeps its password. */
  private static IllegalArgumentException unknown(String start) {
    return new IllegalArgumentException(
        start.matches("rediss?:")
            ? "A Redis store needs engram4j-memory-redis on the class path."
            : "A store location cannot start with \"" + start + "\". " + Address.FORMS);
  }

  private static Path path(String location) {
    try {
      // No shell expands the tilde in a properties file.
      Path path =
          location.startsWith("~/")
              ? Path.of(System.getProperty("user.home"), location.substring(2))
              : Path.of(location);
      return path.toAbsolutePath();
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException(
          "The store location is not a valid path: " + e.getReason() + ". " + Address.FORMS);
    }
  }
}
