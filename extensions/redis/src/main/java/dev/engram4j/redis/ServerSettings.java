package dev.engram4j.redis;

import dev.engram4j.EngramException;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.spi.store.UnsafeSetting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

/** What a server tells of itself, and whether memory is safe on it. */
final class ServerSettings {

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

  /** Refuses a server that cannot hold a store, or may lose it. */
  void check(RedisLocation location, StoreOptions options) {
    // Valkey has its own name for this.
    String mode = values.getOrDefault("redis_mode", values.getOrDefault("server_mode", ""));
    if (mode.equals("cluster") || mode.equals("sentinel")) {
      throw EngramException.permanent(
          "%s runs in %s mode, which is not supported. Name the primary of a Redis without Cluster."
              .formatted(location, mode),
          null);
    }
    if (is("role", "slave")) {
      throw EngramException.retryable(location + " is a replica. Name the primary.", null);
    }
    options.refuseUnlessAccepted(location.toString(), unsafe());
  }

  /** Returns whether the server logs every write, but flushes that only later. */
  boolean flushesLate() {
    return is("aof_enabled", "1") && is("appendfsync", "everysec");
  }

  /** Returns how many replicas are following the server now, as far as it tells. */
  static int replicas(Jedis jedis) {
    AtomicLong online = new AtomicLong();
    ifAllowed(
        () ->
            online.set(
                jedis
                    .info("replication")
                    .lines()
                    .filter(line -> line.contains("state=online"))
                    .count()));
    return online.intValue();
  }

  private List<UnsafeSetting> unsafe() {
    List<UnsafeSetting> found = new ArrayList<>();
    // The volatile policies evict only keys that expire, and the store's never do.
    require(
        "maxmemory-policy",
        "noeviction",
        "maxmemory_policy",
        "noeviction|volatile.*",
        "When it is full it drops whole owners.",
        found);
    // One who accepts that there is no log does not care when it is flushed.
    if (is("aof_enabled", "0")) {
      found.add(
          new UnsafeSetting(
              "appendonly",
              "A crash loses all since the last snapshot, erasures included.",
              "Set appendonly yes and appendfsync always, with CONFIG SET and then CONFIG REWRITE: if only its file is changed, Redis restarts empty."));
    } else {
      if (!is("aof_enabled", "1")) {
        found.add(untold("appendonly", "yes"));
      }
      require(
          "appendfsync",
          "always",
          "appendfsync",
          "always",
          "A crash can lose the newest writes.",
          found);
    }
    if (is("aof_enabled", "1") && is("no-appendfsync-on-rewrite", "yes")) {
      found.add(
          new UnsafeSetting(
              "no-appendfsync-on-rewrite",
              "Writes are not flushed while it saves.",
              "Set no-appendfsync-on-rewrite no."));
    }
    return found;
  }

  /** Adds a setting unless the server reports a safe value for it. */
  private void require(
      String name,
      String wanted,
      String reportedAs,
      String safe,
      String harm,
      List<UnsafeSetting> found) {
    String value = values.get(reportedAs);
    if (value == null) {
      found.add(untold(name, wanted));
    } else if (!value.matches(safe)) {
      found.add(new UnsafeSetting(name, harm, "Set " + name + " " + wanted + "."));
    }
  }

  private static UnsafeSetting untold(String name, String wanted) {
    return new UnsafeSetting(
        name,
        "The server does not tell this setting.",
        "Allow INFO and CONFIG GET, or make sure that it is " + wanted + " and accept it.");
  }

  private boolean is(String name, String value) {
    return value.equals(values.get(name));
  }

  static void ifAllowed(Runnable question) {
    try {
      question.run();
    } catch (JedisDataException refused) {
      // Hosted servers and narrow ACLs often withhold a command, but a missing login fails all.
      if (String.valueOf(refused.getMessage()).startsWith("NOAUTH")) {
        throw refused;
      }
    }
  }
}
