/**
 * The stores that core brings: in memory, SQLite, PostgreSQL, MySQL and Chroma. Their contract is
 * {@code spi.store}.
 */
@NullMarked
package dev.engram4j.internal.store;

import org.jspecify.annotations.NullMarked;
