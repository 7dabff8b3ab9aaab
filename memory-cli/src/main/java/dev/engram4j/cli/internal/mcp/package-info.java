/** The memory tools over the Model Context Protocol. */
@NullMarked
package dev.engram4j.cli.internal.mcp;

import org.jspecify.annotations.NullMarked;
