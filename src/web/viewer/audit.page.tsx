import { mount, pageData } from '../ui/mount.js';
import { ReviewForm } from './review-form.js';
import { startViewer } from './start.js';
import type { ViewerData } from './view.js';

const view = pageData<ViewerData>();
startViewer(view);
if (view.review) mount(<ReviewForm call={view.review} />, 'review');
