package dev.engram4j.redis;

import dev.engram4j.EngramException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

/** What a server tells of itself, and whether memory is safe on it. */
final class ServerSettings {
  private static final Logger log = LoggerFactory.getLogger(ServerSettings.class);
  private static final Set<String> warnings = ConcurrentHashMap.newKeySet();

  private final Map<String, String> values = new HashMap<>();

  private ServerSettings() {}

  static ServerSettings read(Jedis jedis) {
    ServerSettings settings = new ServerSettings();
    ifAllowed(
        () ->
            jedis
                .info()
                .lines()
                .map(line -> line.split(":", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> settings.values.put(pair[0], pair[1])));
    ifAllowed(() -> settings.values.putAll(jedis.configGet("*appendfsync*")));
    return settings;
  }

  /** Refuses a server that cannot hold a store, and warns once of one that may lose it. */
  void check(RedisLocation location) {
    if (is("redis_mode", "cluster") || is("redis_mode", "sentinel")) {
      throw EngramException.permanent(
          "%s runs in %s mode, which is not supported. Name the primary of a Redis without Cluster."
              .formatted(location, values.get("redis_mode")),
          null);
    }
    if (is("role", "slave")) {
      throw EngramException.retryable(location + " is a replica. Name the primary.", null);
    }
    List<String> risks = risks();
    String warning = "Redis at " + location + " can lose memory. " + String.join(" ", risks);
    if (!risks.isEmpty() && warnings.add(warning)) {
      log.warn("{}", warning);
    }
  }

  private List<String> risks() {
    List<String> risks = new ArrayList<>();
    // The volatile policies evict only keys that expire, and the store's never do.
    if (values.getOrDefault("maxmemory_policy", "").startsWith("allkeys")
        && !is("maxmemory", "0")) {
      risks.add("When it is full it evicts whole owners: set maxmemory-policy noeviction.");
    }
    if (is("aof_enabled", "0")) {
      risks.add("A crash loses all since its last snapshot: set appendonly yes.");
    }
    if (is("appendfsync", "everysec") || is("appendfsync", "no")) {
      risks.add("A crash can lose the newest writes: set appendfsync always.");
    }
    if (is("no-appendfsync-on-rewrite", "yes")) {
      risks.add("It does not flush while it saves: set no-appendfsync-on-rewrite no.");
    }
    return risks;
  }

  private boolean is(String name, String value) {
    return value.equals(values.get(name));
  }

  private static void ifAllowed(Runnable question) {
    try {
      question.run();
    } catch (JedisDataException refused) {
      // Hosted servers and narrow ACLs often withhold INFO and CONFIG. The store needs neither.
    }
  }
}
