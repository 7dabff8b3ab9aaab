package dev.engram4j.redis;

import dev.engram4j.EngramException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/**
 * The names of a store's journals: a sorted set, all of score 0, which Redis orders by their bytes.
 * If Redis evicts it, the next append starts another with one name. So the set counts only while it
 * has a seal, and is otherwise filled again from the keys.
 */
record JournalIndex(RedisConnections redis, RedisLocation location) {
  private static final int PAGE = 500;
  private static final int ATTEMPTS = 3;

  /** Like the next, it sorts after every name. */
  private static final String SEAL = "~whole";

  private static final String FILLING = "~filling";

  /**
   * Takes a member that must be there, or none, and then the members to add, even to a full server.
   */
  private static final String ADD =
      """
      if ARGV[1] ~= '' and not redis.call('ZSCORE', KEYS[1], ARGV[1]) then return 0 end
      redis.call('ZREM', KEYS[1], '')
      for i = 2, #ARGV do redis.call('ZADD', KEYS[1], 0, ARGV[i]) end
      return 1
      """;

  /** Takes the seal, two bounds and a count, and returns no list without the seal. */
  private static final String RANGE =
      """
      if not redis.call('ZSCORE', KEYS[1], ARGV[1]) then return 0 end
      return redis.call('ZRANGEBYLEX', KEYS[1], ARGV[2], ARGV[3], 'LIMIT', 0, ARGV[4])
      """;

  private static final String FIRST =
      "return #redis.call('ZRANGEBYLEX', KEYS[1], '-', '(~', 'LIMIT', 0, 1)";

  String key() {
    return location.prefix() + ":journals";
  }

  /** Returns whether the store has no journal. This writes nothing. */
  boolean isEmpty() {
    return run(FIRST, List.of()).equals(0L) && scan().isEmpty();
  }

  List<String> names(String prefix, String after, int limit) {
    List<String> names = new ArrayList<>();
    String last = after;
    while (names.size() < limit) {
      // "[" includes a bound and "(" excludes it. Every character of a name sorts before "~".
      String start = last.compareTo(prefix) < 0 ? "[" + prefix : "(" + last;
      int count = Math.min(PAGE, limit - names.size());
      List<String> page = range(start, "(" + prefix + "~", count);
      names.addAll(page);
      if (page.size() < count) {
        break;
      }
      last = page.get(count - 1);
    }
    return names;
  }

  private List<String> range(String start, String end, int count) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (run(RANGE, List.of(SEAL, start, end, Integer.toString(count))) instanceof List<?> page) {
        return page.stream().map(String.class::cast).toList();
      }
      fill();
    }
    throw EngramException.retryable(
        "Redis at "
            + location
            + " keeps evicting the list of owners. Set maxmemory-policy noeviction.",
        null);
  }

  /** Seals the set only if it has not been evicted again on the way. */
  private void fill() {
    run(ADD, List.of("", FILLING));
    List<String> members = new ArrayList<>(scan());
    members.add(SEAL);
    for (int from = 0; from < members.size(); from += PAGE) {
      List<String> arguments = new ArrayList<>(List.of(FILLING));
      arguments.addAll(members.subList(from, Math.min(members.size(), from + PAGE)));
      run(ADD, arguments);
    }
  }

  /** Returns the journals that have a key. One whose commits were evicted may still have blobs. */
  private Set<String> scan() {
    Pattern own = Pattern.compile(Pattern.quote(location.prefix()) + ":([^:]+):(?:commits|blobs)");
    ScanParams matching = new ScanParams().match(location.prefix() + ":*").count(PAGE * 4);
    Set<String> names = new HashSet<>();
    String cursor = ScanParams.SCAN_POINTER_START;
    do {
      String from = cursor;
      ScanResult<String> page = redis.call(jedis -> jedis.scan(from, matching));
      page.getResult().stream()
          .map(own::matcher)
          .filter(Matcher::matches)
          .forEach(key -> names.add(key.group(1)));
      cursor = page.getCursor();
    } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
    return names;
  }

  private Object run(String script, List<String> arguments) {
    return redis.call(jedis -> jedis.eval(script, List.of(key()), arguments));
  }
}
