/**
 * Authorization keys: protection tags, which are PDs, the registration keys that each tag has,
 * the file in which a node's processes share those, and connections that take portable keys.
 * Start at {@link org.hcaemu.host.authorization.AuthorizationKeys}.
 */
@NullMarked
package org.hcaemu.host.authorization;

import org.jspecify.annotations.NullMarked;
