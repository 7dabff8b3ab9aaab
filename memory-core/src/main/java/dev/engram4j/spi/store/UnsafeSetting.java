package dev.engram4j.spi.store;

/**
 * A setting under which a store can lose memory or expose it. A store passes those that it finds to
 * {@link StoreOptions#refuseUnlessAccepted}.
 *
 * @param name what an application accepts it by: letters, digits, hyphens and underscores
 * @param harm a sentence that says what can happen
 * @param remedy a sentence that says what to change
 */
public record UnsafeSetting(String name, String harm, String remedy) {}
