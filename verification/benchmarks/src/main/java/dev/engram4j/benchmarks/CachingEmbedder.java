package dev.engram4j.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.Embedding.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * MiniLM behind a cache on disk, which several processes can share, so that a data set is embedded
 * once and for all.
 *
 * <p>Passage vectors come back exactly. Token vectors come back as ±1, from the first call on: the
 * engine keeps only their signs, so a store filled this way equals one filled by MiniLM itself.
 */
public final class CachingEmbedder implements Embedder, AutoCloseable {
  private final Embedder model;
  private final Connection database;

  /** Opens the cache in {@link #defaultFolder}. */
  public CachingEmbedder() {
    this(defaultFolder());
  }

  /** Opens the cache in a folder, creating both if need be. */
  public CachingEmbedder(Path folder) {
    this(folder, new MiniLmEmbedder());
  }

  /** Opens the cache of another model, whose dimensions are a multiple of 64. */
  public CachingEmbedder(Path folder, Embedder model) {
    this.model = model;
    SQLiteConfig config = new SQLiteConfig();
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
    config.setBusyTimeout(60_000);
    try {
      Path file = Files.createDirectories(folder).resolve(model.id() + ".db");
      database = config.createConnection("jdbc:sqlite:" + file);
      try (Statement create = database.createStatement()) {
        create.execute("CREATE TABLE IF NOT EXISTS embedding (hash BLOB PRIMARY KEY, bytes BLOB)");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** Returns {@code ~/.cache/engram4j}. */
  public static Path defaultFolder() {
    return Path.of(System.getProperty("user.home"), ".cache", "engram4j");
  }

  @Override
  public boolean isInProcess() {
    return true;
  }

  @Override
  public String id() {
    return model.id();
  }

  @Override
  public List<Embedding> embed(List<String> texts) {
    Map<String, byte[]> packed = new HashMap<>();
    List<String> missing = new ArrayList<>();
    for (String text : texts.stream().distinct().toList()) {
      byte[] bytes = read(text);
      if (bytes == null) {
        missing.add(text);
      } else {
        packed.put(text, bytes);
      }
    }
    List<Embedding> fresh = model.embed(missing);
    for (int i = 0; i < missing.size(); i++) {
      byte[] bytes = pack(fresh.get(i));
      write(missing.get(i), bytes);
      packed.put(missing.get(i), bytes);
    }
    return texts.stream().map(text -> unpack(Objects.requireNonNull(packed.get(text)))).toList();
  }

  @Override
  public synchronized void close() {
    try {
      database.close();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  private synchronized byte @Nullable [] read(String text) {
    try (PreparedStatement select =
        database.prepareStatement("SELECT bytes FROM embedding WHERE hash = ?")) {
      select.setBytes(1, hash(text));
      try (ResultSet row = select.executeQuery()) {
        return row.next() ? row.getBytes(1) : null;
      }
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  private synchronized void write(String text, byte[] bytes) {
    try (PreparedStatement insert =
        database.prepareStatement("INSERT OR IGNORE INTO embedding VALUES (?, ?)")) {
      insert.setBytes(1, hash(text));
      insert.setBytes(2, bytes);
      insert.executeUpdate();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  private static byte[] pack(Embedding embedding) {
    List<Span> passages = embedding.passages();
    List<Span> tokens = embedding.tokens();
    int dimensions = passages.isEmpty() ? 0 : passages.get(0).vector().length;
    ByteBuffer out =
        ByteBuffer.allocate(
            12 + passages.size() * (8 + 4 * dimensions) + tokens.size() * (8 + dimensions / 8));
    out.putInt(dimensions).putInt(passages.size()).putInt(tokens.size());
    for (Span passage : passages) {
      out.putInt(passage.start()).putInt(passage.end());
      for (float value : passage.vector()) {
        out.putFloat(value);
      }
    }
    for (Span token : tokens) {
      out.putInt(token.start()).putInt(token.end());
      for (int from = 0; from < dimensions; from += Long.SIZE) {
        long signs = 0;
        for (int bit = 0; bit < Long.SIZE; bit++) {
          signs |= (token.vector()[from + bit] > 0 ? 1L : 0L) << bit;
        }
        out.putLong(signs);
      }
    }
    return out.array();
  }

  private static Embedding unpack(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    int dimensions = in.getInt();
    Span[] passages = new Span[in.getInt()];
    Span[] tokens = new Span[in.getInt()];
    for (int i = 0; i < passages.length; i++) {
      float[] vector = new float[dimensions];
      passages[i] = Span.of(in.getInt(), in.getInt(), vector);
      for (int d = 0; d < dimensions; d++) {
        vector[d] = in.getFloat();
      }
    }
    for (int i = 0; i < tokens.length; i++) {
      float[] vector = new float[dimensions];
      tokens[i] = Span.of(in.getInt(), in.getInt(), vector);
      for (int from = 0; from < dimensions; from += Long.SIZE) {
        long signs = in.getLong();
        for (int bit = 0; bit < Long.SIZE; bit++) {
          vector[from + bit] = (int) (signs >>> bit & 1) * 2 - 1;
        }
      }
    }
    return Embedding.of(List.of(passages), List.of(tokens));
  }

  private static byte[] hash(String text) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JVM has SHA-256.", e);
    }
  }

  private static IllegalStateException failed(SQLException cause) {
    return new IllegalStateException("The embedding cache failed: " + cause.getMessage(), cause);
  }
}
