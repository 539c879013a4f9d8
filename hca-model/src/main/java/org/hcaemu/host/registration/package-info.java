/**
 * Registration as middleware does it: caches that spare the CREATE_MKEY of memory that is registered already,
 * and portable keys, which are all that an application needs to pass to a peer.
 * Start at {@link org.hcaemu.host.registration.Registrations}.
 */
@NullMarked
package org.hcaemu.host.registration;

import org.jspecify.annotations.NullMarked;
