package dev.engram4j.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.EngramException;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;

/**
 * Keeps journals in three kinds of key. Neither a journal's name nor an ending has a colon, so two
 * prefixes never share a key.
 *
 * <pre>
 * PREFIX:journals       the {@link JournalIndex}
 * PREFIX:NAME:commits   a hash from slot to payload, and from "last" to the highest slot taken
 * PREFIX:NAME:blobs     a hash from key to value
 * </pre>
 *
 * <p>What must be atomic is a Lua script. Each is sent whole, which costs a few hundred bytes and
 * saves a second round trip on a server that has not seen it yet.
 */
final class RedisStore implements Store {
  // Redis serves nobody else during a command, so long work is split.
  private static final int BATCH_ITEMS = 500;
  private static final int PAGE_ITEMS = 1_000;
  private static final int BATCH_BYTES = 4 << 20;

  private static final byte[] ANY_STAMP = {};

  /** Starts a script whose first two arguments are a slot and the stamp of the slot before it. */
  private static final String CHECK_STAMP =
      """
      local from = tonumber(ARGV[1])
      if ARGV[2] ~= '' and (redis.call('HGET', KEYS[1], from - 1) or ''):sub(2, 5) ~= ARGV[2] then
        return 0
      end
      local last = tonumber(redis.call('HGET', KEYS[1], 'last') or 0)
      """;

  /** Then takes a count and a number of bytes, and returns the last slot followed by the page. */
  private static final String READ =
      CHECK_STAMP
          + """
        local page, bytes = {last}, 0
        for slot = from, math.min(last, from + ARGV[3] - 1) do
          page[#page + 1] = redis.call('HGET', KEYS[1], slot) or ''
          bytes = bytes + #page[#page]
          if bytes >= tonumber(ARGV[4]) then break end
        end
        return page
        """;

  /** Takes a number of bytes and then fields, and returns the values of the first few. */
  private static final String GET =
      """
    local values, bytes = {}, 0
    for i = 2, #ARGV do
      values[i - 1] = redis.call('HGET', KEYS[1], ARGV[i]) or ''
      bytes = bytes + #values[i - 1]
      if bytes >= tonumber(ARGV[1]) then break end
    end
    return values
    """;

  /** A full server lets a script finish that has begun to write, and never refuses a deletion. */
  private static final String EVEN_IF_FULL = "redis.call('HDEL', KEYS[1], '')\n";

  /**
   * Then takes the journal's name and payloads, and returns how many of their slots hold them.
   * Redis undoes nothing if a script fails, so a commit is listed before it is written.
   */
  private static final String APPEND =
      CHECK_STAMP
          + """
          redis.call('ZADD', KEYS[2], 0, ARGV[3])
          local held = 0
          for i = 4, #ARGV do
            local slot = from + i - 4
            local taken = redis.call('HGET', KEYS[1], slot)
            if not taken then
              redis.call('HSET', KEYS[1], slot, ARGV[i], 'last', math.max(last, slot))
            end
            if not taken or taken == ARGV[i] then held = held + 1 end
          end
          return held
          """;

  /** Takes 1 to write only fields that exist or 0 for only new ones, then fields and values. */
  private static final String SET_IF =
      """
      for i = 2, #ARGV, 2 do
        if redis.call('HEXISTS', KEYS[1], ARGV[i]) == tonumber(ARGV[1]) then
          redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1])
        end
      end
      return 0
      """;

  private final RedisLocation location;
  private final RedisConnections redis;

  private final JournalIndex index;
  private final Durability durability;
  private final boolean isForErasure;

  private RedisStore(
      RedisLocation location, RedisConnections redis, Durability durability, boolean isForErasure) {
    this.location = location;
    this.redis = redis;
    this.index = new JournalIndex(redis, location);
    this.durability = durability;
    this.isForErasure = isForErasure;
  }

  static RedisStore open(RedisLocation location, StoreOptions options) {
    RedisConnections redis = new RedisConnections(location, options.timeout());
    try {
      ServerSettings settings = redis.call(ServerSettings::read);
      settings.check(location, options);
      Durability durability =
          new Durability(location, settings.flushesLate(), options.timeout().dividedBy(2));
      RedisStore store = new RedisStore(location, redis, durability, false);
      if (!options.createSchema() && store.index.isEmpty()) {
        throw EngramException.permanent(
            "There is no store at "
                + location
                + ", and schema creation is off. Check the database and the prefix, or open it once"
                + " with schema creation on.",
            null);
      }
      // This seals a new index, and shows at once if the user may not.
      store.journals("", "", 1);
      return store;
    } catch (RuntimeException e) {
      redis.close();
      throw e;
    }
  }

  @Override
  public boolean append(String journal, long sequence, byte[] payload) {
    return appendSlots(journal, sequence, ANY_STAMP, List.of(payload));
  }

  @Override
  public boolean append(String journal, Position after, byte[] payload) {
    return appendSlots(journal, after.sequence() + 1, after.stampBytes(), List.of(payload));
  }

  @Override
  public Store forErasure() {
    return new RedisStore(location, redis, durability, true);
  }

  @Override
  public void appendAll(String journal, long from, List<byte[]> payloads) {
    long next = from;
    for (List<byte[]> batch : batches(payloads, payload -> payload.length)) {
      appendSlots(journal, next, ANY_STAMP, batch);
      next += batch.size();
    }
  }

  @Override
  public List<byte[]> read(String journal, long from, int limit) {
    return readSlots(journal, from, ANY_STAMP, limit)
        .orElseThrow(
            () ->
                EngramException.retryable(
                    "Redis at " + location + " lost commits during a read.", null));
  }

  @Override
  public Optional<List<byte[]>> read(String journal, Position after, int limit) {
    return readSlots(journal, after.sequence() + 1, after.stampBytes(), limit);
  }

  @Override
  public void overwrite(String journal, Map<Long, byte[]> payloads) {
    setIf(commits(journal), /* exists= */ true, payloads);
  }

  @Override
  public void putBlobs(String journal, Map<String, byte[]> blobs) {
    setIf(blobs(journal), /* exists= */ false, blobs);
  }

  @Override
  public Map<String, byte[]> getBlobs(String journal, Collection<String> keys) {
    Map<String, byte[]> found = new HashMap<>();
    for (List<String> batch : batches(keys, String::length)) {
      for (int next = 0; next < batch.size(); ) {
        List<byte[]> arguments = new ArrayList<>(List.of(bytes(BATCH_BYTES)));
        arguments.addAll(List.of(fields(batch.subList(next, batch.size()))));
        for (Object value : (List<?>) run(GET, List.of(blobs(journal)), arguments)) {
          String key = batch.get(next++);
          if (((byte[]) value).length > 0) {
            found.put(key, (byte[]) value);
          }
        }
      }
    }
    return found;
  }

  @Override
  public List<String> blobKeys(String journal) {
    return texts(redis.call(jedis -> jedis.hkeys(blobs(journal))));
  }

  @Override
  public void deleteBlobs(String journal, Collection<String> keys) {
    for (List<String> batch : batches(keys, String::length)) {
      redis.call(jedis -> jedis.hdel(blobs(journal), fields(batch)));
    }
  }

  @Override
  public List<String> journals(String prefix, String after, int limit) {
    return index.names(prefix, after, limit);
  }

  /** Only a rewrite of the whole server's log drops old bytes, and that is for its operator. */
  @Override
  public void scrub() {}

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public String location() {
    return location.toString();
  }

  @Override
  public void close() {
    redis.close();
  }

  private boolean appendSlots(String journal, long from, byte[] stamp, List<byte[]> payloads) {
    List<byte[]> arguments = new ArrayList<>(List.of(bytes(from), stamp, bytes(journal)));
    arguments.addAll(payloads);
    List<byte[]> keys = List.of(commits(journal), bytes(index.key()));
    Object held =
        isForErasure
            ? redis.call(
                jedis ->
                    durability.await(
                        jedis, jedis.eval(bytes(EVEN_IF_FULL + APPEND), keys, arguments)))
            : run(APPEND, keys, arguments);
    return (long) held == payloads.size();
  }

  /**
   * Reads a few megabytes at a time. Each request names the commit before it, as the first does.
   */
  private Optional<List<byte[]>> readSlots(String journal, long from, byte[] stamp, int limit) {
    List<byte[]> slots = new ArrayList<>();
    byte[] before = stamp;
    while (true) {
      long next = from + slots.size();
      List<byte[]> arguments =
          List.of(
              bytes(next),
              before,
              bytes(Math.min(PAGE_ITEMS, limit - slots.size())),
              bytes(BATCH_BYTES));
      if (!(run(READ, List.of(commits(journal)), arguments) instanceof List<?> page)) {
        return Optional.empty();
      }
      page.subList(1, page.size()).forEach(payload -> slots.add((byte[]) payload));
      long last = from + slots.size() - 1;
      if (slots.size() == limit || last >= (long) page.get(0)) {
        return Optional.of(slots);
      }
      before =
          Position.of(last, slots.get(slots.size() - 1))
              .map(Position::stampBytes)
              .orElse(ANY_STAMP);
    }
  }

  private <K> void setIf(byte[] hash, boolean exists, Map<K, byte[]> values) {
    for (var batch : batches(values.entrySet(), entry -> entry.getValue().length)) {
      List<byte[]> arguments = new ArrayList<>(List.of(bytes(exists ? 1 : 0)));
      batch.forEach(entry -> arguments.addAll(List.of(bytes(entry.getKey()), entry.getValue())));
      // What is overwritten is an erased commit.
      run(exists ? EVEN_IF_FULL + SET_IF : SET_IF, List.of(hash), arguments);
    }
  }

  private Object run(String script, List<byte[]> keys, List<byte[]> arguments) {
    return redis.call(jedis -> jedis.eval(bytes(script), keys, arguments));
  }

  private byte[] commits(String journal) {
    return bytes(location.prefix() + ":" + journal + ":commits");
  }

  private byte[] blobs(String journal) {
    return bytes(location.prefix() + ":" + journal + ":blobs");
  }

  private static <T> List<List<T>> batches(Collection<T> items, ToIntFunction<T> size) {
    List<List<T>> batches = new ArrayList<>();
    List<T> batch = new ArrayList<>();
    long bytes = 0;
    for (T item : items) {
      if (batch.size() == BATCH_ITEMS || bytes >= BATCH_BYTES) {
        batch = new ArrayList<>();
        bytes = 0;
      }
      if (batch.isEmpty()) {
        batches.add(batch);
      }
      batch.add(item);
      bytes += size.applyAsInt(item);
    }
    return batches;
  }

  private static byte[][] fields(List<String> keys) {
    return keys.stream().map(RedisStore::bytes).toArray(byte[][]::new);
  }

  private static List<String> texts(Collection<byte[]> replies) {
    return replies.stream().map(reply -> new String(reply, UTF_8)).toList();
  }

  private static byte[] bytes(Object textOrNumber) {
    return textOrNumber.toString().getBytes(UTF_8);
  }
}
