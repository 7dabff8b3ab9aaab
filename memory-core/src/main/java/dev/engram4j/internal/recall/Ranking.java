package dev.engram4j.internal.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.Scorer;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.spi.Reranker;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The application's say in how memories are ranked and measured. */
public record Ranking(
    Function<MemoryScope, RecallProfile> profiles,
    Scorer scorer,
    @Nullable Reranker reranker,
    ToIntFunction<String> tokenCounter,
    KeyRules keyRules) {}
