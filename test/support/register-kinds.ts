// As the product's entry points do, since many tests import the modules below those.
import '../../kinds/index.js';
