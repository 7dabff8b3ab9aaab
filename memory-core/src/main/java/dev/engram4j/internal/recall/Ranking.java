package dev.engram4j.internal.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.Scorer;
import dev.engram4j.internal.facts.KeyRules;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** The application's say in how memories are ranked and measured. */
public record Ranking(
    Function<MemoryScope, RecallProfile> profiles,
    Scorer scorer,
    ToIntFunction<String> tokenCounter,
    KeyRules keyRules) {}
