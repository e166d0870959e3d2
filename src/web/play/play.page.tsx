import { mount } from '../ui/mount.js';
import { RunPage } from './run.js';

mount(<RunPage />);
