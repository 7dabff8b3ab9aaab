package dev.engram4j.internal.store.format;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one journal slot holds. The marker applies before the entries. */
public record Commit(@Nullable Marker marker, List<Entry> entries) {}
